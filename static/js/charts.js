// Tokens spent and the size of the context, over the whole run.

import { clamp, setAttribute, setText } from "./dom.js";
import * as format from "./format.js";

const [WIDTH, HEIGHT] = [240, 48];

export function drawCharts({ model, view, time, parts }) {
  const columnOf = (when) =>
    clamp(
      Math.floor(((when - model.start) / (model.end - model.start || 1)) * WIDTH),
      0,
      WIDTH - 1,
    );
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
  setAttribute(
    figure.querySelector("path"),
    "d",
    `M0 ${HEIGHT}${steps.join("")}H${lastColumn + 1}V${HEIGHT}`,
  );
}
