// Maps a run's time to the width of the strip, and back. Activity gets the room, and gaps little.

import { clamp, partitionPoint } from "../../lib/numbers.js";
import { GAP_MS } from "./model.js";

// While a call runs, a silence must be this long to be a gap.
const BUSY_GAP_MS = 300_000;
const NOTABLE_GAP_MS = 120_000;
// So much of a gap's time at either end stays with the activity, so that a lone event has room.
const MARGIN_MS = 1000;
// The longest gaps are wide enough for a label and the others thin, each sort up to a share of all.
const WIDE = { pixels: 50, share: 0.25 };
const THIN = { pixels: 5, share: 0.08 };

/**
 * A stretch in which no row begins or ends.
 * @typedef {object} Gap
 * @property {number} from
 * @property {number} to
 * @property {boolean} isBusy Whether a call ran all through it.
 * @property {boolean} isWide Whether it has room for a label.
 * @property {number} left Its place on the strip, from 0 to 1.
 * @property {number} right
 */

export class TimeScale {
  /** @type {number[]} The times at which the scale bends. It is linear between them. */
  #times;
  /** @type {number[]} Their places, from 0 to 1. */
  #fractions = [0];

  /**
   * @param {RunModel} model
   * @param {number} width The strip's, in pixels.
   */
  constructor(model, width) {
    const { start, end } = model;
    this.width = Math.max(1, width);
    /** Each time at which a row appears or a call ends, in order. */
    this.moments = momentsOf(model);
    this.gaps = model.timed ? findGaps(model, this.moments) : [];
    const activeMs = this.gaps.reduce((ms, gap) => ms - squeezedMs(gap), end - start) || 1;
    const pixels = shareOut(this.gaps, activeMs, this.width);
    const activePixels = pixels.reduce((left, taken) => left - taken, this.width);
    /** How much time a pixel stands for, outside the gaps. */
    this.msPerPixel = activeMs / activePixels;

    this.#times = [start];
    let [time, x] = [start, 0];
    this.gaps.forEach((gap, index) => {
      x += (gap.from + MARGIN_MS - time) / this.msPerPixel;
      gap.left = x / this.width;
      x += pixels[index];
      gap.right = x / this.width;
      time = gap.to - MARGIN_MS;
      this.#times.push(gap.from + MARGIN_MS, time);
      this.#fractions.push(gap.left, gap.right);
    });
    this.#times.push(end);
    this.#fractions.push(1);
  }

  /**
   * Returns how far along the strip a moment lies, from 0 to 1.
   * @param {number} time
   */
  fractionAt(time) {
    return interpolate(time, this.#times, this.#fractions);
  }

  /** @param {number} fraction */
  timeAt(fraction) {
    return interpolate(fraction, this.#fractions, this.#times);
  }
}

/** @param {RunModel} model */
function momentsOf({ rows }) {
  const moments = new Float64Array(2 * rows.length);
  let count = 0;
  for (const row of rows) {
    if (row.kind === "runtime") continue;
    moments[count++] = row.when;
    if (row.status !== null) moments[count++] = row.runsUntil;
  }
  return moments.subarray(0, count).sort();
}

/**
 * @param {RunModel} model
 * @param {Float64Array} moments
 */
function findGaps(model, moments) {
  const calls = longCalls(model);
  /** @type {Gap[]} */
  const gaps = [];
  let [from, next, busyUntil] = [model.start, 0, -Infinity];
  for (let index = 0; index <= moments.length; index += 1) {
    const to = clamp(moments[index] ?? Infinity, from, model.end);
    if (to - from >= GAP_MS) {
      for (; next < calls.length && calls[next].from <= from; next += 1) {
        busyUntil = Math.max(busyUntil, calls[next].to);
      }
      const isBusy = busyUntil >= to;
      const isGap = !isBusy || to - from >= BUSY_GAP_MS;
      if (isGap) gaps.push({ from, to, isBusy, isWide: false, left: 0, right: 0 });
    }
    from = to;
  }
  return gaps;
}

/**
 * Returns when each long call ran, without its wait for a person, in the order that they began.
 * @param {RunModel} model
 */
function longCalls(model) {
  /** @param {Row} row */
  const isLong = (row) => (model.timeTaken(row, null, model.end) ?? 0) >= GAP_MS;
  return model.rows
    .filter((row) => row.kind === "tool_call" && isLong(row))
    .map((row) => ({ from: row.when + (row.call.waitedMs ?? 0), to: row.runsUntil }))
    .sort((a, b) => a.from - b.from);
}

/** @param {Gap} gap */
function squeezedMs({ from, to }) {
  return to - from - 2 * MARGIN_MS;
}

/**
 * Chooses the wide gaps, and returns each gap's width. None gets more than activity as long would.
 * @param {Gap[]} gaps
 * @param {number} activeMs
 * @param {number} width
 */
function shareOut(gaps, activeMs, width) {
  /** @param {Gap} gap */
  const unsqueezed = (gap) => (width * squeezedMs(gap)) / activeMs;
  // A pause to read or type is worth a label only if the run has no longer one.
  const least = gaps.some((gap) => gap.to - gap.from >= NOTABLE_GAP_MS) ? NOTABLE_GAP_MS : 0;
  const longest = gaps
    .filter((gap) => gap.to - gap.from >= least && unsqueezed(gap) >= WIDE.pixels)
    .sort((a, b) => squeezedMs(b) - squeezedMs(a))
    .slice(0, Math.round((width * WIDE.share) / WIDE.pixels));
  for (const gap of longest) gap.isWide = true;
  const thin = Math.min(THIN.pixels, (width * THIN.share) / (gaps.length - longest.length));
  return gaps.map((gap) => (gap.isWide ? WIDE.pixels : Math.min(thin, unsqueezed(gap))));
}

/**
 * Carries a value from one rising list of points to the same place in another.
 * @param {number} value
 * @param {number[]} from
 * @param {number[]} to
 */
function interpolate(value, from, to) {
  const passed = partitionPoint(from, (point) => point < value);
  const next = clamp(passed, 1, from.length - 1);
  const share = clamp((value - from[next - 1]) / (from[next] - from[next - 1] || 1), 0, 1);
  return to[next - 1] + share * (to[next] - to[next - 1]);
}
