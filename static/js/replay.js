// Playing the run back. All it decides is `time`; rows and totals follow from that.

import { clamp, setAttribute, setText } from "./dom.js";
import * as format from "./format.js";
import { partition } from "./partition.js";

const TICK_MS = 50;
// No wait in the run takes longer than this to watch, at any speed.
const LONGEST_WAIT_MS = 2000;

export class Replay {
  /** The moment that is shown, or null outside a replay. */
  time = null;
  #timer = null;
  #moments = [];
  #momentsOf = null;

  constructor(page) {
    this.page = page;
    const { scrub } = page.parts;
    scrub.addEventListener("input", () => this.seek(page.model.start + scrub.valueAsNumber));
  }

  /** Begins at the selected event, if there is one. */
  enter() {
    const { model, selected } = this.page;
    this.seek(selected?.when ?? model.start);
  }

  leave() {
    this.pause();
    this.time = this.page.window.pinned = null;
    this.page.redraw();
  }

  seek(time) {
    const { model } = this.page;
    this.time = clamp(Math.round(time), model.start, model.end);
    this.page.followEnd();
  }

  playOrPause() {
    if (this.#timer !== null) return this.pause();
    if (this.time === null) this.enter();
    if (this.time >= this.page.model.end) this.seek(this.page.model.start);
    let last = performance.now();
    this.#timer = setInterval(() => {
      const now = performance.now();
      this.#advance(now - last);
      last = now;
    }, TICK_MS);
    this.draw();
  }

  pause() {
    clearInterval(this.#timer);
    this.#timer = null;
    this.draw();
  }

  /** Moves to the next or previous moment at which a row appears or a call ends. */
  step(direction) {
    this.pause();
    if (this.time === null) return this.enter();
    this.seek(this.#neighbour(direction));
  }

  draw() {
    const { model, parts } = this.page;
    parts.replay.hidden = this.time === null;
    setAttribute(parts.replayButton, "aria-pressed", this.time !== null);
    if (this.time === null) return;
    setText(parts.play, this.#timer === null ? "Play" : "Pause");
    parts.scrub.max = model.end - model.start;
    parts.scrub.value = this.time - model.start;
    const label = model.timeLabel(this.time, true);
    setText(
      parts.moment,
      model.timed ? `${label} of ${format.duration(model.end - model.start)}` : label,
    );
    setAttribute(parts.scrub, "aria-valuetext", label);
  }

  #advance(realMs) {
    const { model, parts, window, live } = this.page;
    if (window.isAt(live.end)) window.pinned = live.end;
    const speed = Number(parts.speed.value);
    const skipped = this.#neighbour(1) - LONGEST_WAIT_MS * speed;
    this.time = Math.min(model.end, Math.round(Math.max(this.time + realMs * speed, skipped)));
    if (this.time >= model.end) this.pause();
    this.page.redrawSoon();
  }

  #neighbour(direction) {
    const { model } = this.page;
    if (this.#momentsOf !== model.about) {
      const shown = model.rows.filter((row) => row.kind !== "runtime");
      const ends = shown.filter((row) => row.status !== null).map((row) => row.settled);
      this.#moments = Float64Array.from(shown.map((row) => row.when).concat(ends)).sort();
      this.#momentsOf = model.about;
    }
    const moments = this.#moments;
    if (direction < 0)
      return moments[partition(moments, (time) => time < this.time) - 1] ?? model.start;
    return Math.min(
      model.end,
      moments[partition(moments, (time) => time <= this.time)] ?? Infinity,
    );
  }
}
