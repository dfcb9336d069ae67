// Which rows are shown, and in what order: by turn, with subagents under their call.

import { partition } from "../../lib/numbers.js";
import { foldLoops } from "./loops.js";

export class Layout {
  /**
   * The rows on the timeline.
   * @type {Row[]}
   */
  rows = [];
  /**
   * Those that pass the filters, whether or not a collapsed turn hides them.
   * @type {Row[]}
   */
  matching = [];
  /**
   * For each row that has a loop's heading, that loop.
   * @type {Map<Row, Loop>}
   */
  leads = new Map();
  #order = 0;

  /**
   * `time` is the moment of the replay, or null; `hits` holds the numbers of found rows.
   * @param {Model} model
   * @param {View} view
   * @param {{folded: Set<string>, hits: Set<number>, time: number | null, foldsLoops: boolean}} options
   */
  constructor(model, view, { folded, hits, time, foldsLoops }) {
    this.model = model;
    this.rowCount = model.rows.length;
    this.view = view;
    this.folded = folded;
    this.passes = filterOf(model, view, hits, time);
    this.#walk(model.top);
    this.foldsLoops = foldsLoops;
    if (foldsLoops) [this.rows, this.leads] = foldLoops(this.rows, folded);
  }

  /**
   * Whether a folded loop is drawn in this row's place.
   * @param {Row} row
   */
  standsForLoop(row) {
    return this.leads.get(row)?.isFolded ?? false;
  }

  /**
   * The position of the row with this id, or failing that, of the nearest that is shown.
   * @param {string} id
   */
  positionOf(id) {
    const order = this.model.byId.get(id)?.order ?? 0;
    const before = partition(this.rows, (row) => row.order < order);
    return Math.max(0, Math.min(before, this.rows.length - 1));
  }

  /** @param {Row} row */
  shows(row) {
    return this.rows[this.positionOf(row.id)] === row;
  }

  /**
   * A turn or call is shown if it passes, or if anything inside it does.
   * @param {Row[]} items
   * @returns {boolean}
   */
  #walk(items) {
    const { rows, matching } = this;
    const reversed = this.view.newest;
    let any = false;
    for (let step = 0; step < items.length; step++) {
      const index = reversed ? items.length - 1 - step : step;
      const row = items[index];
      const position = rows.length;
      const passes = this.passes(row);
      row.order = this.#order++;
      const later = reversed ? items[index + 1] : row;
      row.gapAbove = (this.view.runtime ? later?.runtimeGap : later?.gap) ?? 0;
      if (passes) matching.push(row);
      if (row.items === null) {
        if (passes) rows.push(row);
        any ||= passes;
        continue;
      }
      rows.push(row);
      const shown = this.#walk(row.items) || passes;
      if (!shown) rows.length = position;
      else if (this.folded.has(row.id)) rows.length = position + 1;
      any ||= shown;
    }
    return any;
  }
}

/**
 * Tests for the range and the session, which the panels obey too.
 * @param {Model} model
 * @param {View} view
 * @param {number | null} time
 * @returns {(row: Row) => boolean}
 */
export function scopeOf(model, view, time) {
  const from = view.from === null ? -Infinity : model.start + view.from;
  const to = Math.min(time ?? Infinity, view.to === null ? Infinity : model.start + view.to);
  const session = view.session ? Number(view.session) : null;
  return (row) =>
    row.when <= to &&
    (row.when >= from || row.settled >= from) &&
    (session === null || row.session === session);
}

/**
 * @param {Model} model
 * @param {View} view
 * @param {Set<number>} hits
 * @param {number | null} time
 * @returns {(row: Row) => boolean}
 */
function filterOf(model, view, hits, time) {
  const inScope = scopeOf(model, view, time);
  /** @type {(false | "" | ((row: Row) => boolean))[]} */
  const chosen = [
    view.errors && ((row) => model.wentWrong(row, time)),
    view.kind === "prompt" && ((row) => row.kind === "message" && row.name === "user"),
    view.kind && view.kind !== "prompt" && ((row) => row.kind === view.kind),
    view.tool && ((row) => row.kind === "tool_call" && row.name === view.tool),
    view.file && ((row) => row.files?.includes(view.file) ?? false),
    view.only && view.q && ((row) => hits.has(row.number)),
  ];
  const tests = chosen.filter((test) => typeof test === "function");
  return (row) =>
    (view.runtime || row.kind !== "runtime") &&
    inScope(row) &&
    (tests.length === 0 || tests.every((test) => test(row)));
}
