// The strip: the whole run on one time axis. A click jumps there, and a drag narrows the timeline.

import { create, findRequired, targetOf } from "../../lib/dom.js";
import { onDrag } from "../../lib/drag.js";
import { Memo } from "../../lib/memo.js";
import { required } from "../../lib/required.js";
import { TimeScale } from "../data/time-scale.js";
import { paintStrip } from "./paint-strip.js";
import { axisLabels, gapMarks } from "./strip-labels.js";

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
  /** @type {Memo<void>} */
  #labelled = new Memo();
  /** @type {Memo<TimeScale>} */
  #scale = new Memo();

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
    this.gaps = findRequired(element, ".gaps");
    /** Where each moment lies on the strip, as it was last drawn. The charts share it. */
    this.scale = new TimeScale(page.model, 0);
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
    const width = this.canvas.clientWidth;
    const scale = this.#scale.get([model.about, width], () => new TimeScale(model, width));
    this.scale = scale;
    const theme = getComputedStyle(this.canvas).color;
    this.#painted.get([scale, devicePixelRatio, theme], () =>
      paintStrip(model, scale, this.canvas),
    );
    this.#flagged.get([model.diagnosis, scale], () => this.#drawFindings());
    this.#labelled.get([scale, view.elapsed], () => {
      this.gaps.replaceChildren(...gapMarks(scale));
      this.axis.replaceChildren(...axisLabels(model, scale, view.elapsed));
    });
    const [first, last] = this.page.viewport.onScreen;
    this.showVisible(this.page.viewport.rows.slice(first, last + 1));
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
    overlay.style.left = `${100 * this.scale.fractionAt(from)}%`;
    overlay.style.right = `${100 * (1 - this.scale.fractionAt(to))}%`;
  }

  /**
   * @param {PointerEvent} event
   * @returns {[number, number]}
   */
  #dragged({ clientX }) {
    const { left, width } = this.element.getBoundingClientRect();
    /** @param {number} x */
    const at = (x) => this.scale.timeAt((x - left) / width);
    return [at(Math.min(clientX, this.#pressedAt)), at(Math.max(clientX, this.#pressedAt))];
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const { page } = this;
    if (!page.isDrawn) return;
    const { start } = page.model;
    const [from, to] = this.#dragged(event);
    if (Math.abs(event.clientX - this.#pressedAt) >= MIN_DRAG_PX) {
      page.change({ from: Math.floor(from - start), to: Math.ceil(to - start) });
    } else if (this.#pressedFinding) {
      page.navigation.openById(this.#pressedFinding);
      page.findings.showSelected();
    } else {
      page.navigation.toTime(from, MIN_DRAG_PX * this.scale.msPerPixel);
    }
  }

  /** Draws a flag for each finding, the longest first so that none covers a shorter one. */
  #drawFindings() {
    const spans = this.page.model.findingSpans.map(({ finding, first, last }) => {
      const left = this.scale.fractionAt(first.when);
      return { finding, left, width: Math.max(0, this.scale.fractionAt(last.runsUntil) - left) };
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
