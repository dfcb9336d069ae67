// Summarises the calls in the chosen range and session: by tool, by changed file, and the slowest.

import { scopeFilter } from "./filters.js";

/** @typedef {{row: Row, ms: number, status: Status | null}} TimedCall */

const SLOWEST = 5;

/** @param {RunPage} page */
export function callStats({ model, view, time }) {
  const inScope = scopeFilter(model, view, time);
  /** @type {Map<string, {name: string, calls: number, errors: number, ms: number | null}>} */
  const tools = new Map();
  /** @type {Map<string, {changes: number, byCommands: number}>} */
  const files = new Map();
  /** @type {TimedCall[]} */
  let slowest = [];
  for (const row of model.rows) {
    if (row.kind !== "tool_call" || !inScope(row)) continue;
    const status = model.statusOf(row, time);
    for (const path of (status === "completed" && row.files) || []) {
      const file = files.get(path) ?? { changes: 0, byCommands: 0 };
      files.set(path, file);
      file.changes += 1;
      if (row.call.byCommand) file.byCommands += 1;
    }
    if (row.call.step) continue;
    const ms = model.timeTaken(row, time, model.end);
    const tool = tools.get(row.name) ?? { name: row.name, calls: 0, errors: 0, ms: null };
    tools.set(row.name, tool);
    tool.calls += 1;
    if (model.isError(row, time)) tool.errors += 1;
    if (ms !== null) tool.ms = (tool.ms ?? 0) + ms;
    if (ms !== null && (slowest.length < SLOWEST || ms > slowest[SLOWEST - 1].ms)) {
      slowest = [...slowest, { row, ms, status }].sort((a, b) => b.ms - a.ms).slice(0, SLOWEST);
    }
  }
  return {
    tools: [...tools.values()].sort((a, b) => (b.ms ?? 0) - (a.ms ?? 0) || b.calls - a.calls),
    files: [...files].sort((a, b) => b[1].changes - a[1].changes),
    slowest,
  };
}
