// Plays the run back. It only sets `time`; rows and totals follow from that.

import { setAttribute, setText } from "../../lib/dom.js";
import * as format from "../../lib/format.js";
import { clamp, partitionPoint } from "../../lib/numbers.js";
import { required } from "../../lib/required.js";

const TICK_MS = 50;
// No wait in the run takes longer than this to watch, at any speed.
const LONGEST_WAIT_MS = 2000;
// The slider goes by the strip's scale, so that idle time takes little of it.
const SCRUB_STEPS = 10_000;

export class Replay {
  /** @type {number | null} The moment that is shown, or null outside a replay. */
  time = null;
  /** @type {number | null} */
  #timer = null;

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
    const { scrub } = page.parts;
    scrub.addEventListener("input", () =>
      this.seek(page.strip.scale.timeAt(scrub.valueAsNumber / SCRUB_STEPS)),
    );
    scrub.max = String(SCRUB_STEPS);
  }

  /** Starts the replay, at the selected event, if there is one. */
  enter() {
    const { model, selected } = this.page;
    this.seek(selected?.when ?? model.start);
  }

  leave() {
    this.pause();
    this.time = this.page.viewport.pinned = null;
    this.page.redraw();
  }

  /** @param {number} time */
  seek(time) {
    const { model } = this.page;
    this.time = clamp(Math.round(time), model.start, model.end);
    this.page.followEnd();
  }

  playOrPause() {
    if (this.#timer !== null) return this.pause();
    if (this.time === null) this.enter();
    if (required(this.time) >= this.page.model.end) this.seek(this.page.model.start);
    let last = performance.now();
    this.#timer = setInterval(() => {
      const now = performance.now();
      this.#advance(now - last);
      last = now;
    }, TICK_MS);
    this.draw();
  }

  pause() {
    if (this.#timer !== null) clearInterval(this.#timer);
    this.#timer = null;
    this.draw();
  }

  /**
   * Moves to the next or previous moment at which a row appears or a call ends.
   * @param {number} direction
   */
  step(direction) {
    this.pause();
    if (this.time === null) return this.enter();
    this.seek(this.#neighbour(this.time, direction));
  }

  draw() {
    const { model, parts, strip } = this.page;
    parts.replay.hidden = this.time === null;
    setAttribute(parts.replayButton, "aria-pressed", this.time !== null);
    if (this.time === null) return;
    setText(parts.play, this.#timer === null ? "Play" : "Pause");
    parts.scrub.valueAsNumber = SCRUB_STEPS * strip.scale.fractionAt(this.time);
    const label = model.timeLabel(this.time, true);
    const whole = format.duration(model.end - model.start);
    setText(parts.moment, model.timed ? `${label} of ${whole}` : label);
    setAttribute(parts.scrub, "aria-valuetext", label);
  }

  /** @param {number} realMs */
  #advance(realMs) {
    const { model, parts, viewport, live } = this.page;
    if (viewport.isAt(live.end)) viewport.pinned = live.end;
    const time = required(this.time);
    const speed = Number(parts.speed.value);
    const skipped = this.#neighbour(time, 1) - LONGEST_WAIT_MS * speed;
    this.time = Math.min(model.end, Math.round(Math.max(time + realMs * speed, skipped)));
    if (this.time >= model.end) this.pause();
    this.page.redrawSoon();
  }

  /**
   * @param {number} now
   * @param {number} direction
   */
  #neighbour(now, direction) {
    const { model } = this.page;
    const { moments } = this.page.strip.scale;
    if (direction < 0)
      return moments[partitionPoint(moments, (time) => time < now) - 1] ?? model.start;
    return Math.min(model.end, moments[partitionPoint(moments, (time) => time <= now)] ?? Infinity);
  }
}
