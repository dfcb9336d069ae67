// Paints the strip's canvas: turns, calls and errors.

import { createPainter } from "../../lib/canvas.js";
import { clamp } from "../../lib/numbers.js";
import { required } from "../../lib/required.js";
import { UNTIMED_STEP_MS } from "../data/model.js";

/** @typedef {import("../../lib/canvas.js").Painter} Painter */
/** @typedef {(when: number) => number} Scale */

const TURNS = { top: 0, height: 12 };
const CALLS = { top: 15, height: 17 };
const MAX_LANES = 3;

/**
 * @param {RunModel} model
 * @param {import("../data/time-scale.js").TimeScale} scale
 * @param {HTMLCanvasElement} canvas
 */
export function paintStrip(model, scale, canvas) {
  const paint = createPainter(canvas);
  /** @type {Scale} */
  const x = (when) => scale.fractionAt(when) * paint.width;
  const covers = scale.gaps
    .filter((gap) => gap.isWide)
    .map((gap) => [gap.left * paint.width, gap.right * paint.width]);
  drawTurns(model, paint, x, covers);
  drawCalls(model, paint, x);
  drawErrors(model, paint, x);
}

/**
 * Draws a band for each turn. Turns that overlap, as in parallel sessions, get their own lanes.
 * @param {RunModel} model
 * @param {Painter} painter
 * @param {Scale} x
 * @param {number[][]} covers The left and right of each gap that lies over the canvas.
 */
function drawTurns(model, { context, setColour }, x, covers) {
  /** @type {number[]} */
  const freeFrom = [];
  const bands = model.topRows
    .filter((row) => row.isTurn)
    .map((turn) => {
      const end = turn.status === "running" ? model.end : (turn.until ?? model.end);
      const free = freeFrom.findIndex((time) => time <= turn.when);
      const lane = Math.min(free < 0 ? freeFrom.length : free, MAX_LANES - 1);
      freeFrom[lane] = end;
      return { turn, lane, left: x(turn.when), width: x(end) - x(turn.when) };
    });
  const height = TURNS.height / freeFrom.length;
  context.font = "9px system-ui";
  for (const { turn, lane, left, width } of bands) {
    const status = model.statusOf(turn, null);
    if (status === "cancelled" || turn.isUndone) setColour("line");
    else setColour(status === "completed" || status === "running" ? "band" : "band-bad");
    context.fillRect(
      left,
      lane * height,
      Math.max(1, width - 1),
      height - Number(freeFrom.length > 1),
    );
    if (width < 16 || freeFrom.length > 1) continue;
    const [from, room] = widestPiece(left, left + width, covers);
    const label = `${room > 60 ? "Turn " : ""}${required(turn.turnInfo).number}`;
    setColour("text");
    if (context.measureText(label).width + 6 <= room) context.fillText(label, from + 4, 9);
  }
}

/**
 * Returns the left and the width of a band's widest piece that nothing covers.
 * @param {number} left
 * @param {number} right
 * @param {number[][]} covers
 */
function widestPiece(left, right, covers) {
  const inside = covers.filter(([from, to]) => to > left && from < right);
  const starts = [left, ...inside.map(([, to]) => to)];
  const pieces = starts.map((start, index) => [start, (inside[index]?.[0] ?? right) - start]);
  return pieces.reduce((a, b) => (b[1] > a[1] ? b : a));
}

/**
 * Draws a histogram of how many calls are under way, and not waiting for a person.
 * @param {RunModel} model
 * @param {Painter} painter
 * @param {Scale} x
 */
function drawCalls(model, { context, width, setColour }, x) {
  const changes = new Float64Array(width + 2);
  for (const row of model.rows) {
    if (row.kind !== "tool_call" || row.call.step) continue;
    const start = row.when + (row.call.waitedMs ?? 0);
    const hasRun = model.timeTaken(row, null, model.end) !== null || !model.timed;
    // With no times, a call fills most of its step.
    const end = model.timed ? row.runsUntil : row.runsUntil + 0.7 * UNTIMED_STEP_MS;
    changes[Math.floor(x(start))] += 1;
    changes[Math.floor(x(hasRun ? Math.max(start, end) : start)) + 1] -= 1;
  }
  let count = 0;
  const counts = changes.map((change) => (count += change));
  const most = Math.max(2, ...counts);
  setColour("activity");
  counts.forEach((each, column) => {
    const height = each && Math.max(3, (CALLS.height * each) / most);
    context.fillRect(column, CALLS.top + CALLS.height - height, 1, height);
  });
}

/**
 * Draws a flag at each error, or a histogram where there are too many to flag one by one.
 * @param {RunModel} model
 * @param {Painter} painter
 * @param {Scale} x
 */
function drawErrors(model, { context, width, setColour }, x) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const row of model.rows) {
    if (!model.isError(row, null)) continue;
    const column = clamp(Math.round(x(row.when)), 1, width - 2);
    counts.set(column, (counts.get(column) ?? 0) + 1);
  }
  const crowded = counts.size > width / 12;
  const most = Math.max(3, ...counts.values());
  setColour("failed");
  for (const [column, count] of counts) {
    const height = crowded ? (CALLS.height * count) / most / 2 : CALLS.height;
    context.fillRect(
      crowded ? column : column - 1,
      CALLS.top + CALLS.height - height,
      crowded ? 1 : 2,
      height,
    );
    if (!crowded) context.fill(new Path2D(`M${column - 4} ${CALLS.top - 2}h8l-4 6z`));
  }
}
