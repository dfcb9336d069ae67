// The calls within the chosen range and session: by tool, by file changed, and the slowest.

import { scopeOf } from "./layout.js";

const SLOWEST = 5;

export function survey({ model, view, time }) {
  const inScope = scopeOf(model, view, time);
  const [tools, files] = [new Map(), new Map()];
  let slowest = [];
  for (const row of model.rows) {
    if (row.kind !== "tool_call" || !inScope(row)) continue;
    const status = model.statusOf(row, time);
    const isOpen = status === "running" || status === "unfinished";
    const end = isOpen ? Math.min(row.settled, time ?? model.end) : row.end;
    const ms = row.start === null || end === null ? null : Math.max(0, end - row.start);
    if (!tools.has(row.name))
      tools.set(row.name, { name: row.name, calls: 0, errors: 0, ms: null });
    const tool = tools.get(row.name);
    tool.calls += 1;
    tool.errors += model.wentWrong(row, time);
    if (ms !== null) tool.ms += ms;
    if (ms !== null && (slowest.length < SLOWEST || ms > slowest.at(-1).ms)) {
      slowest = [...slowest, { row, ms, status }].sort((a, b) => b.ms - a.ms).slice(0, SLOWEST);
    }
    if (row.files && status === "completed") {
      for (const path of row.files) files.set(path, (files.get(path) ?? 0) + 1);
    }
  }
  return {
    tools: [...tools.values()].sort((a, b) => b.ms - a.ms || b.calls - a.calls),
    files: [...files].sort((a, b) => b[1] - a[1]),
    slowest,
  };
}
