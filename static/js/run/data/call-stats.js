// Summarises the calls in the chosen range and session: by tool, by changed file, and the slowest.

import { scopeFilter } from "./filters.js";

/** @typedef {{row: Row, ms: number, status: Status | null}} TimedCall */
/**
 * @typedef {object} ChangedFile
 * @property {string} path
 * @property {number} changes
 * @property {number} byCommands
 * @property {[added: number, removed: number] | null} lines Summed over the edits that give them.
 */

const SLOWEST = 5;

/** @param {RunPage} page */
export function callStats({ model, view, time }) {
  const inScope = scopeFilter(model, view, time);
  /** @type {Map<string, {name: string, calls: number, errors: number, ms: number | null}>} */
  const tools = new Map();
  /** @type {Map<string, ChangedFile>} */
  const files = new Map();
  /** @type {TimedCall[]} */
  let slowest = [];
  for (const row of model.rows) {
    if (row.kind !== "tool_call" || !inScope(row)) continue;
    const status = model.statusOf(row, time);
    if (status === "completed" && row.files) addChanges(files, row);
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
    files: [...files.values()].sort((a, b) => linesOf(b) - linesOf(a) || b.changes - a.changes),
    slowest,
  };
}

/**
 * @param {Map<string, ChangedFile>} files
 * @param {Row} row
 */
function addChanges(files, row) {
  for (const path of row.files ?? []) {
    const file = files.get(path) ?? { path, changes: 0, byCommands: 0, lines: null };
    files.set(path, file);
    file.changes += 1;
    if (row.call.byCommand) file.byCommands += 1;
  }
  row.call.lines?.forEach((lines, index) => {
    const file = files.get(row.paths?.[index] ?? "");
    if (file && lines) file.lines = sumOfLines([file.lines, lines]);
  });
}

/**
 * Adds up line counts, or returns null if none is known.
 * @param {ChangedFile["lines"][]} counts
 */
export function sumOfLines(counts) {
  return counts.reduce((a, b) => (a && b ? [a[0] + b[0], a[1] + b[1]] : (a ?? b)), null);
}

/** @param {ChangedFile} file */
function linesOf({ lines }) {
  return lines ? lines[0] + lines[1] : 0;
}
