// Health, tokens spent and the size of the context, over the whole run.

import { clamp, setAttribute, setText } from "./dom.js";
import * as format from "./format.js";

const [WIDTH, HEIGHT] = [240, 48];

function columnsOf({ start, end }) {
  return (when) => clamp(Math.floor(((when - start) / (end - start || 1)) * WIDTH), 0, WIDTH - 1);
}

export function drawHealth({ model, time, parts }) {
  const columnOf = columnsOf(model);
  const points = (model.diagnosis?.history ?? [])
    .map(([id, score]) => ({ when: model.byId.get(id)?.settled, score }))
    .filter(({ when }) => when <= (time ?? model.end))
    .sort((a, b) => a.when - b.when);
  const columns = new Array(WIDTH).fill(null);
  for (const { when, score } of points) columns[columnOf(when)] = score;
  const scores = points.map(({ score }) => score);
  const lowest = Math.min(...scores);
  const caption = `Health over time: ${scores[0]} to ${scores.at(-1)}, lowest ${lowest}`;
  const isLine = scores.length > 1;
  const lastColumn = columnOf(time ?? model.end);
  draw(parts.healthChart, isLine ? caption : "", columns, isLine ? 100 : null, lastColumn);
}

export function drawCharts({ model, view, time, parts }) {
  const columnOf = columnsOf(model);
  const [spent, context] = [new Array(WIDTH).fill(null), new Array(WIDTH).fill(null)];
  let [total, peak, size] = [null, null, null];
  for (const [sampled, number, tokens, used, room] of model.samples) {
    const owner = model.rows[number];
    const when = sampled ?? owner?.when ?? model.start;
    if (when > (time ?? Infinity) || (view.session && owner?.session !== Number(view.session)))
      continue;
    const column = columnOf(when);
    if (tokens !== null) {
      spent[column] += tokens;
      total += tokens;
    } else {
      context[column] = Math.max(context[column], used);
      if (used > peak) [peak, size] = [used, room];
    }
  }
  let sum = 0;
  const lastColumn = columnOf(time ?? model.end);
  const cumulative = spent.map((tokens) => (sum += tokens));
  draw(parts.tokensChart, `Tokens spent: ${format.number(total)}`, cumulative, total, lastColumn);
  const share = size ? ` of ${format.number(size)} (${format.percent(peak, size)})` : "";
  draw(
    parts.contextChart,
    `Peak context: ${format.number(peak)}${share}`,
    context,
    peak,
    lastColumn,
  );
}

/** A step chart, in which a column with no value keeps the one before. */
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
