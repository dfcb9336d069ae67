// The strip: the whole run on one time axis. A click jumps there, and a drag narrows the timeline.

import { create, findRequired, setText, targetOf } from "../../lib/dom.js";
import { onDrag } from "../../lib/drag.js";
import * as format from "../../lib/format.js";
import { Memo } from "../../lib/memo.js";
import { clamp } from "../../lib/numbers.js";
import { required } from "../../lib/required.js";
import { paintStrip } from "./paint-strip.js";

const DAY_MS = 86_400_000;
const MIN_DRAG_PX = 4;

export class Strip {
  #pressedAt = 0;
  /**
   * The id of the first event of the finding that was pressed, if one was.
   * @type {string | undefined}
   */
  #pressedFinding;
  /** @type {Memo<void>} */
  #painted = new Memo();
  /** @type {Memo<void>} */
  #flagged = new Memo();

  /**
   * @param {RunPage} page
   * @param {HTMLElement} element
   */
  constructor(page, element) {
    this.page = page;
    this.element = element;
    this.canvas = required(element.querySelector("canvas"));
    this.visible = findRequired(element, ".visible");
    this.range = findRequired(element, ".range");
    this.playhead = findRequired(element, ".playhead");
    this.flags = findRequired(element, ".flags");
    this.axis = findRequired(element, ".axis");
    onDrag(element, {
      start: (event) => {
        this.#pressedAt = event.clientX;
        this.#pressedFinding = targetOf(event).dataset.first;
      },
      move: (event) => this.#cover(this.range, ...this.#dragged(event)),
      end: (event) => this.#release(event),
    });
  }

  draw() {
    const { model, view, time } = this.page;
    const theme = getComputedStyle(this.canvas).color;
    const inputs = [model.about, this.canvas.clientWidth, devicePixelRatio, theme];
    this.#painted.get(inputs, () => paintStrip(model, this.canvas));
    this.#flagged.get([model.diagnosis, model.start, model.end], () => this.#drawFindings());
    const needsDays = model.timed && !view.elapsed && model.end - model.start > DAY_MS;

    [...this.axis.children].forEach((label, index, all) => {
      const when = model.start + ((model.end - model.start) * index) / (all.length - 1);
      const text = needsDays ? format.dayAndClock(when) : model.timeLabel(when, view.elapsed);
      setText(label, model.rows.length ? text : "");
    });
    this.#cover(this.range, model.start + (view.from ?? 0), model.start + (view.to ?? Infinity));
    this.range.hidden = view.from === null && view.to === null;
    this.#cover(this.playhead, time ?? 0, Infinity);
    this.playhead.hidden = time === null;
  }

  /**
   * Marks the stretch of time that the rows on the screen cover.
   * @param {Row[]} rows
   */
  showVisible(rows) {
    const times = rows.map((row) => row.when);
    this.#cover(this.visible, Math.min(...times), Math.max(...times));
    this.visible.hidden = rows.length === 0;
  }

  /**
   * @param {HTMLElement} overlay
   * @param {number} from
   * @param {number} to
   */
  #cover(overlay, from, to) {
    overlay.hidden = false;
    overlay.style.left = `${100 * this.page.model.fractionAt(from)}%`;
    overlay.style.right = `${100 * (1 - this.page.model.fractionAt(to))}%`;
  }

  /**
   * @param {PointerEvent} event
   * @returns {[number, number]}
   */
  #dragged({ clientX }) {
    const { start, end } = this.page.model;
    const { left, width } = this.element.getBoundingClientRect();
    /** @param {number} x */
    const at = (x) => start + (end - start) * clamp((x - left) / width, 0, 1);
    return [at(Math.min(clientX, this.#pressedAt)), at(Math.max(clientX, this.#pressedAt))];
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const { page } = this;
    if (!page.isDrawn) return;
    const { start, end } = page.model;
    const [from, to] = this.#dragged(event);
    if (Math.abs(event.clientX - this.#pressedAt) >= MIN_DRAG_PX) {
      page.change({ from: Math.floor(from - start), to: Math.ceil(to - start) });
    } else if (this.#pressedFinding) {
      page.navigation.openById(this.#pressedFinding);
      page.findings.showSelected();
    } else {
      page.navigation.toTime(from, ((end - start) * MIN_DRAG_PX) / this.element.clientWidth);
    }
  }

  /** Draws a flag for each finding, the longest first so that none covers a shorter one. */
  #drawFindings() {
    const { model } = this.page;
    const spans = model.findingSpans.map(({ finding, first, last }) => {
      const left = model.fractionAt(first.when);
      return { finding, left, width: Math.max(0, model.fractionAt(last.runsUntil) - left) };
    });
    spans.reverse().sort((a, b) => b.width - a.width);
    this.flags.replaceChildren(...spans.map(flagOf));
  }
}

/** @param {{finding: Finding, left: number, width: number}} span */
function flagOf({ finding: { first, name, severity }, left, width }) {
  const flag = create("span", "", name);
  Object.assign(flag.dataset, { first, severity });
  flag.title = `${name} (${severity})`;
  // One at the very end still has room for its sign.
  flag.style.left = `min(${100 * left}%, 100% - 12px)`;
  flag.style.width = `${100 * width}%`;
  return flag;
}
