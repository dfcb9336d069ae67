// Draws the panels' charts: health, tokens spent and the size of the context, over the whole run.

import { setAttribute, setText } from "../../lib/dom.js";
import * as format from "../../lib/format.js";

const [WIDTH, HEIGHT] = [240, 48];

/**
 * @param {RunPage["strip"]} strip
 * @param {number} when
 */
function columnOf({ scale }, when) {
  return Math.min(Math.floor(scale.fractionAt(when) * WIDTH), WIDTH - 1);
}

/** @returns {(number | null)[]} */
function emptyColumns() {
  return new Array(WIDTH).fill(null);
}

/** @param {RunPage} page */
export function drawHealth({ model, time, parts, strip }) {
  const points = (model.diagnosis?.history ?? [])
    .map(([id, score]) => ({ when: model.byId.get(id)?.runsUntil ?? Infinity, score }))
    .filter(({ when }) => when <= (time ?? model.end))
    .sort((a, b) => a.when - b.when);
  const columns = emptyColumns();
  for (const { when, score } of points) columns[columnOf(strip, when)] = score;
  const scores = points.map(({ score }) => score);
  const lowest = Math.min(...scores);
  const caption = `Health over time: ${scores[0]} to ${scores.at(-1)}, lowest ${lowest}`;
  const isLine = scores.length > 1;
  const lastColumn = columnOf(strip, time ?? model.end);
  draw(parts.healthChart, isLine ? caption : "", columns, isLine ? 100 : null, lastColumn);
}

/** @param {RunPage} page */
export function drawCharts({ model, view, time, parts, strip }) {
  const [spent, context] = [emptyColumns(), emptyColumns()];
  /** @type {(number | null)[]} */
  let [total, peak, size] = [null, null, null];
  for (const [sampled, number, tokens, used, room] of model.samples) {
    const owner = model.rowAt(number);
    const when = sampled ?? owner?.when ?? model.start;
    if (when > (time ?? Infinity) || (view.session && owner?.session !== Number(view.session)))
      continue;
    const column = columnOf(strip, when);
    if (tokens !== null) {
      spent[column] = (spent[column] ?? 0) + tokens;
      total = (total ?? 0) + tokens;
    } else if (used !== null) {
      context[column] = Math.max(context[column] ?? 0, used);
      if (used > (peak ?? 0)) [peak, size] = [used, room];
    }
  }
  let sum = 0;
  const lastColumn = columnOf(strip, time ?? model.end);
  const cumulative = spent.map((tokens) => (sum += tokens ?? 0));
  draw(parts.tokensChart, `Tokens spent: ${format.number(total)}`, cumulative, total, lastColumn);
  const share = peak && size ? ` of ${format.number(size)} (${format.percent(peak, size)})` : "";
  draw(
    parts.contextChart,
    `Peak context: ${format.number(peak)}${share}`,
    context,
    peak,
    lastColumn,
  );
}

/**
 * Draws a step chart, in which a column with no value keeps the one before.
 * @param {HTMLElement} figure
 * @param {string} caption
 * @param {(number | null)[]} values
 * @param {number | null} top
 * @param {number} lastColumn
 */
function draw(figure, caption, values, top, lastColumn) {
  setText(figure.querySelector("figcaption"), caption);
  figure.classList.toggle("empty", top === null);
  const steps = values.map((value, column) =>
    value === null || column > lastColumn
      ? ""
      : `H${column}V${(HEIGHT - (value / (top || 1)) * (HEIGHT - 2)).toFixed(1)}`,
  );
  const firstColumn = Math.max(0, steps.findIndex(Boolean));
  setAttribute(
    figure.querySelector("path"),
    "d",
    `M${firstColumn} ${HEIGHT}${steps.join("")}H${lastColumn + 1}V${HEIGHT}`,
  );
}
