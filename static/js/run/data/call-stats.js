// Summarises the calls in the chosen range and session: by tool, by changed file, and the slowest.

import { scopeFilter } from "./filters.js";

/** @typedef {{row: Row, ms: number, status: Status | null}} TimedCall */

const SLOWEST = 5;

/** @param {RunPage} page */
export function callStats({ model, view, time }) {
  const inScope = scopeFilter(model, view, time);
  /** @type {Map<string, {name: string, calls: number, errors: number, ms: number | null}>} */
  const tools = new Map();
  /** @type {Map<string, number>} */
  const files = new Map();
  /** @type {TimedCall[]} */
  let slowest = [];
  for (const row of model.rows) {
    if (row.kind !== "tool_call" || !inScope(row)) continue;
    const status = model.statusOf(row, time);
    const isOpen = status === "running" || status === "unfinished";
    const end = isOpen ? Math.min(row.runsUntil, time ?? model.end) : row.end;
    const ms = row.start === null || end === null ? null : Math.max(0, end - row.start);
    const tool = tools.get(row.name) ?? { name: row.name, calls: 0, errors: 0, ms: null };
    tools.set(row.name, tool);
    tool.calls += 1;
    if (model.isError(row, time)) tool.errors += 1;
    if (ms !== null) tool.ms = (tool.ms ?? 0) + ms;
    if (ms !== null && (slowest.length < SLOWEST || ms > slowest[SLOWEST - 1].ms)) {
      slowest = [...slowest, { row, ms, status }].sort((a, b) => b.ms - a.ms).slice(0, SLOWEST);
    }
    if (row.files && status === "completed") {
      for (const path of row.files) files.set(path, (files.get(path) ?? 0) + 1);
    }
  }
  return {
    tools: [...tools.values()].sort((a, b) => (b.ms ?? 0) - (a.ms ?? 0) || b.calls - a.calls),
    files: [...files].sort((a, b) => b[1] - a[1]),
    slowest,
  };
}
