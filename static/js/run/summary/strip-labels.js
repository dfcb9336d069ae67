// The strip's words: the length of each gap, and the times on its axis.

import { create } from "../../lib/dom.js";
import * as format from "../../lib/format.js";

/** @typedef {import("../data/time-scale.js").TimeScale} TimeScale */

// The room that a label on the axis needs, and the most that is left without one.
const LABEL_PX = 84;
const SPACING_PX = 280;

/**
 * Returns a mark for each gap that is wide enough to be seen.
 * @param {TimeScale} scale
 */
export function gapMarks({ gaps, width }) {
  const visible = gaps.filter(({ left, right }) => (right - left) * width >= 1);
  return visible.map(({ from, to, left, right, isBusy, isWide }) => {
    const mark = create("span", isBusy ? "busy" : "", isWide ? roughly(to - from) : "");
    mark.title = `${isBusy ? "A call ran, with no news," : "Idle"} for ${format.duration(to - from)}`;
    mark.style.left = `${100 * left}%`;
    mark.style.right = `${100 * (1 - right)}%`;
    return mark;
  });
}

/**
 * Returns the axis: the start, the end, where work resumes after a long gap, and times between.
 * @param {RunModel} model
 * @param {TimeScale} scale
 * @param {boolean} sinceStart
 */
export function axisLabels(model, scale, sinceStart) {
  if (model.rows.length === 0) return [];
  /** @param {number} time */
  const dayOf = (time) => new Date(time).toDateString();
  const needsDays = model.timed && !sinceStart && dayOf(model.start) !== dayOf(model.end);
  const times = [model.start, ...timesBetween(scale), model.end];
  return times.map((time, index) => {
    const isLast = index === times.length - 1;
    const isNewDay = needsDays && (index === 0 || dayOf(time) !== dayOf(times[index - 1]));
    const text = isNewDay ? format.dayAndClock(time) : model.timeLabel(time, sinceStart);
    const label = create("span", isLast ? "end" : "", text);
    if (!isLast) label.style.left = `${100 * scale.fractionAt(time)}%`;
    return label;
  });
}

/** @param {TimeScale} scale */
function timesBetween(scale) {
  const { gaps, width } = scale;
  const taken = [0, width - LABEL_PX];
  /** @type {number[]} */
  const times = [];
  /**
   * @param {number} time
   * @param {number} room
   */
  const place = (time, room) => {
    const x = scale.fractionAt(time) * width;
    if (x > width - LABEL_PX || taken.some((other) => Math.abs(other - x) < room)) return;
    taken.push(x);
    times.push(time);
  };
  const wide = gaps.filter((gap) => gap.isWide).sort((a, b) => b.to - b.from - (a.to - a.from));
  for (const gap of wide) place(gap.to, LABEL_PX);
  const count = Math.max(2, Math.round(width / SPACING_PX));
  for (let index = 1; index < count; index += 1) {
    const time = scale.timeAt(index / count);
    const gap = gaps.find(({ from, to }) => from < time && time < to);
    place(gap?.to ?? time, Math.max(LABEL_PX, width / 10));
  }
  return times.sort((a, b) => a - b);
}

/**
 * Formats a duration in one unit, to fit in a gap.
 * @param {number} ms
 */
function roughly(ms) {
  const minutes = ms / 60_000;
  if (minutes < 1.5) return `${Math.round(ms / 1000)} s`;
  if (minutes < 90) return `${Math.round(minutes)} min`;
  const hours = minutes / 60;
  if (hours < 48) return `${Number(hours.toFixed(hours < 10 ? 1 : 0))} h`;
  return `${Math.round(hours / 24)} days`;
}
