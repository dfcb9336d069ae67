// The whole run on one time axis. A click jumps there, and a drag narrows the timeline.

import { clamp, create, onDrag, painter, setText } from "./dom.js";
import * as format from "./format.js";
import { Memo } from "./memo.js";

const DAY_MS = 86_400_000;
const MIN_DRAG_PX = 4;
const TURNS = { top: 0, height: 12 };
const CALLS = { top: 15, height: 17 };
const MAX_LANES = 3;

export class Strip {
  #pressedAt = 0;
  /** The id of the first event of the finding that was pressed, if one was. */
  #pressedFinding;
  #painted = new Memo();
  #flagged = new Memo();

  constructor(page, element) {
    this.page = page;
    this.element = element;
    [this.canvas, this.seen, this.range, this.playhead, this.flags, this.axis] = element.children;
    onDrag(element, {
      start: (event) => {
        this.#pressedAt = event.clientX;
        this.#pressedFinding = event.target.dataset.first;
      },
      move: (event) => this.#cover(this.range, ...this.#dragged(event)),
      end: (event) => this.#release(event),
    });
  }

  draw() {
    const { model, view, time } = this.page;
    const theme = getComputedStyle(this.canvas).color;
    const inputs = [model.about, this.canvas.clientWidth, devicePixelRatio, theme];
    this.#painted.of(inputs, () => this.#paint());
    this.#flagged.of([model.diagnosis, model.start, model.end], () => this.#drawFindings());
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

  /** Marks the stretch of time that the rows on the screen cover. */
  showSeen(rows) {
    const times = rows.map((row) => row.when);
    this.#cover(this.seen, Math.min(...times), Math.max(...times));
    this.seen.hidden = rows.length === 0;
  }

  #paint() {
    const paint = painter(this.canvas);
    const x = (when) => this.#fraction(when) * paint.width;
    this.#drawIdle(paint, x);
    this.#drawTurns(paint, x);
    this.#drawCalls(paint, x);
    this.#drawErrors(paint, x);
  }

  #fraction(when) {
    const { start, end } = this.page.model;
    return clamp((when - start) / (end - start || 1), 0, 1);
  }

  #cover(overlay, from, to) {
    overlay.hidden = false;
    overlay.style.left = `${100 * this.#fraction(from)}%`;
    overlay.style.right = `${100 * (1 - this.#fraction(to))}%`;
  }

  #dragged({ clientX }) {
    const { start, end } = this.page.model;
    const { left, width } = this.element.getBoundingClientRect();
    const at = (x) => start + (end - start) * clamp((x - left) / width, 0, 1);
    return [at(Math.min(clientX, this.#pressedAt)), at(Math.max(clientX, this.#pressedAt))];
  }

  #release(event) {
    const { page } = this;
    if (!page.layout) return;
    const { start, end } = page.model;
    const [from, to] = this.#dragged(event);
    if (Math.abs(event.clientX - this.#pressedAt) >= MIN_DRAG_PX) {
      page.change({ from: Math.floor(from - start), to: Math.ceil(to - start) });
    } else if (this.#pressedFinding) {
      page.navigation.goTo(page.model.byId.get(this.#pressedFinding), { open: true });
      page.findings.showSelected();
    } else {
      page.navigation.toTime(from, ((end - start) * MIN_DRAG_PX) / this.element.clientWidth);
    }
  }

  /** The longest lie lowest, so that none covers a shorter one. */
  #drawFindings() {
    const { diagnosis, byId } = this.page.model;
    const spans = (diagnosis?.findings ?? [])
      .filter(({ first, last }) => byId.has(first) && byId.has(last))
      .map((finding) => {
        const [first, last] = [byId.get(finding.first), byId.get(finding.last)];
        const left = this.#fraction(first.when);
        return { finding, left, width: Math.max(0, this.#fraction(last.settled) - left) };
      });
    spans.reverse().sort((a, b) => b.width - a.width);
    this.flags.replaceChildren(...spans.map(flagOf));
  }

  #drawIdle({ context, height, use }, x) {
    use("idle");
    for (const row of this.page.model.rows) {
      if (row.gap === 0) continue;
      for (let left = x(row.when - row.gap); left < x(row.when) - 1; left += 4) {
        context.fillRect(left, CALLS.top, 1, height);
      }
    }
  }

  /** Turns that overlap, as those of parallel sessions do, lie in lanes of their own. */
  #drawTurns({ context, use }, x) {
    const { model } = this.page;
    const freeFrom = [];
    const bands = model.top
      .filter((row) => row.isTurn)
      .map((turn) => {
        const end =
          turn.end ??
          (model.timed || turn.status === "running" ? model.end : turn.items?.at(-1).when);
        const free = freeFrom.findIndex((time) => time <= turn.when);
        const lane = Math.min(free < 0 ? freeFrom.length : free, MAX_LANES - 1);
        freeFrom[lane] = end;
        return { turn, lane, left: x(turn.when), width: x(end) - x(turn.when) };
      });
    const height = TURNS.height / freeFrom.length;
    context.font = "9px system-ui";
    for (const { turn, lane, left, width } of bands) {
      use(["completed", "running"].includes(model.statusOf(turn, null)) ? "band" : "band-bad");
      context.fillRect(left, lane * height, Math.max(1, width - 1), height - (freeFrom.length > 1));
      if (width < 28 || freeFrom.length > 1) continue;
      use("text");
      context.fillText(width > 60 ? `Turn ${turn.facts.number}` : turn.facts.number, left + 4, 9);
    }
  }

  /** A column's height is the number of calls under way in it. */
  #drawCalls({ context, width, use }, x) {
    const { model } = this.page;
    const changes = new Float64Array(width + 2);
    for (const row of model.rows) {
      if (row.kind !== "tool_call") continue;
      changes[Math.floor(x(row.when))] += 1;
      changes[Math.floor(x(Math.max(row.when, row.settled))) + 1] -= 1;
    }
    let count = 0;
    const counts = changes.map((change) => (count += change));
    const most = Math.max(2, ...counts);
    use("activity");
    counts.forEach((each, column) => {
      const height = each && Math.max(3, (CALLS.height * each) / most);
      context.fillRect(column, CALLS.top + CALLS.height - height, 1, height);
    });
  }

  /** Where errors are too many to flag one by one, each column's tick is as tall as its share. */
  #drawErrors({ context, width, use }, x) {
    const { model } = this.page;
    const counts = new Map();
    for (const row of model.rows) {
      if (!model.wentWrong(row, null)) continue;
      const column = clamp(Math.round(x(row.when)), 1, width - 2);
      counts.set(column, (counts.get(column) ?? 0) + 1);
    }
    const crowded = counts.size > width / 12;
    const most = Math.max(3, ...counts.values());
    use("failed");
    for (const [column, count] of counts) {
      const height = crowded ? (CALLS.height * count) / most / 2 : CALLS.height;
      context.fillRect(
        column - !crowded,
        CALLS.top + CALLS.height - height,
        crowded ? 1 : 2,
        height,
      );
      if (!crowded) context.fill(new Path2D(`M${column - 4} ${CALLS.top - 2}h8l-4 6z`));
    }
  }
}

function flagOf({ finding: { first, name, severity }, left, width }) {
  const flag = create("span", "", name);
  Object.assign(flag.dataset, { first, severity });
  flag.title = `${name} (${severity})`;
  // One at the very end still has room for its sign.
  flag.style.left = `min(${100 * left}%, 100% - 12px)`;
  flag.style.width = `${100 * width}%`;
  return flag;
}
