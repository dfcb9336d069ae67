// Turns the view's filters into tests that a row passes or fails.

const PROMPTS = ["user", "generated"];

/**
 * Returns a test for the chosen range and session, which the panels obey too.
 * @param {RunModel} model
 * @param {View} view
 * @param {number | null} time
 * @returns {(row: Row) => boolean}
 */
export function scopeFilter(model, view, time) {
  const from = view.from === null ? -Infinity : model.start + view.from;
  const to = Math.min(time ?? Infinity, view.to === null ? Infinity : model.start + view.to);
  const session = view.session ? Number(view.session) : null;
  return (row) =>
    row.when <= to &&
    (row.when >= from || row.runsUntil >= from) &&
    (session === null || row.session === session);
}

/**
 * @param {RunModel} model
 * @param {View} view
 * @param {Set<number>} hits
 * @param {number | null} time
 * @returns {(row: Row) => boolean}
 */
export function rowFilter(model, view, hits, time) {
  const inScope = scopeFilter(model, view, time);
  /** @type {(false | "" | ((row: Row) => boolean))[]} */
  const chosen = [
    view.errors && ((row) => model.isError(row, time)),
    view.kind === "prompt" && ((row) => row.kind === "message" && PROMPTS.includes(row.name)),
    view.kind && view.kind !== "prompt" && ((row) => row.kind === view.kind),
    view.tool && ((row) => row.kind === "tool_call" && row.name === view.tool),
    view.file && ((row) => row.files?.includes(view.file) ?? false),
    view.only && view.q && ((row) => hits.has(row.number)),
  ];
  const tests = chosen.filter((test) => typeof test === "function");
  return (row) =>
    (view.runtime || !row.isIncidental || (row.kind !== "runtime" && row.id === view.event)) &&
    inScope(row) &&
    (tests.length === 0 || tests.every((test) => test(row)));
}
