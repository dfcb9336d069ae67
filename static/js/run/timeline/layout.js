// Decides which rows are shown, and in what order: by turn, with subagents under their call.

import { partitionPoint } from "../../lib/numbers.js";
import { foldWork } from "../conversation/fold-work.js";
import { rowFilter } from "../data/filters.js";
import { isFiltered } from "../view.js";
import { foldLoops } from "./loops.js";
import { placeOf } from "./placed-findings.js";

export class Layout {
  /** @type {Row[]} The rows on the timeline. */
  rows = [];
  /** @type {Row[]} Those that pass the filters, whether or not a collapsed turn hides them. */
  matching = [];
  /** @type {Map<Row, Loop>} The loops, by the row that carries their heading. */
  loopHeads = new Map();
  /** @type {Map<Row, Work>} The stretches of work, by the row that carries their line. */
  workHeads = new Map();
  /** @type {Map<Row, Finding[]>} The findings that a conversation shows under each row. */
  findingsUnder = new Map();
  #order = 0;

  /**
   * `time` is the moment of the replay, or null; `hits` holds the numbers of found rows.
   * @param {RunModel} model
   * @param {View} view
   * @param {{folded: Set<string>, hits: Set<number>, time: number | null, foldsLoops?: boolean,
   *   isConversation?: boolean, findings?: RunModel["findingSpans"]}} options
   */
  constructor(model, view, options) {
    const { folded, hits, time, foldsLoops = false, isConversation = false } = options;
    this.model = model;
    this.rowCount = model.rows.length;
    this.view = view;
    this.folded = folded;
    this.passes = rowFilter(model, view, hits, time);
    this.#walk(model.topRows);
    this.foldsLoops = foldsLoops;
    this.isConversation = isConversation;
    this.foldsWork = isConversation && !isFiltered(view);
    if (this.foldsWork) this.rows = foldWork(this, hits);
    else if (foldsLoops) [this.rows, this.loopHeads] = foldLoops(this.rows, folded);
    if (isConversation) this.#place(options.findings ?? [], time);
  }

  /**
   * Whether the line of folded work is drawn in this row's place.
   * @param {Row} row
   */
  showsFoldedWork(row) {
    return this.workHeads.get(row)?.isOpen === false && !row.standsOut;
  }

  /**
   * Whether this row is drawn as a whole message.
   * @param {Row} row
   */
  showsWhole(row) {
    return this.isConversation && row.isSaid;
  }

  /**
   * Returns the position of the row that is shown for this one: itself, or what it is folded into.
   * @param {Row} row
   */
  positionFor(row) {
    return partitionPoint(this.rows, (each) => each.order <= row.order) - 1;
  }

  /**
   * Whether a folded loop is drawn in this row's place.
   * @param {Row} row
   */
  showsFoldedLoop(row) {
    return this.loopHeads.get(row)?.isFolded ?? false;
  }

  /**
   * Returns the position of the row with this id, or else of the nearest that is shown.
   * @param {string} id
   */
  positionOf(id) {
    const order = this.model.byId.get(id)?.order ?? 0;
    const before = partitionPoint(this.rows, (row) => row.order < order);
    return Math.max(0, Math.min(before, this.rows.length - 1));
  }

  /** @param {Row} row */
  shows(row) {
    return this.rows[this.positionOf(row.id)] === row;
  }

  /**
   * @param {RunModel["findingSpans"]} spans
   * @param {number | null} time
   */
  #place(spans, time) {
    for (const span of spans.toSorted((a, b) => a.first.order - b.first.order)) {
      const [{ finding }, place] = [span, placeOf(span)];
      const row = this.rows[this.positionFor(place)];
      const hasHappened = place.when <= (time ?? Infinity);
      if (!row || !hasHappened || !(this.foldsWork || this.passes(place))) continue;
      this.findingsUnder.set(row, [...(this.findingsUnder.get(row) ?? []), finding]);
    }
  }

  /**
   * Adds the rows that pass or have a child that does, and returns whether there were any.
   * @param {Row[]} siblings
   * @returns {boolean}
   */
  #walk(siblings) {
    const { rows, matching } = this;
    const reversed = this.view.newest;
    let any = false;
    for (let step = 0; step < siblings.length; step++) {
      const index = reversed ? siblings.length - 1 - step : step;
      const row = siblings[index];
      const position = rows.length;
      const passes = this.passes(row);
      row.order = this.#order++;
      const later = reversed ? siblings[index + 1] : row;
      row.gapAbove = (this.view.runtime ? later?.runtimeGap : later?.gap) ?? 0;
      if (passes) matching.push(row);
      if (row.children === null) {
        if (passes) rows.push(row);
        any ||= passes;
        continue;
      }
      rows.push(row);
      const shown = this.#walk(row.children) || passes;
      if (!shown) rows.length = position;
      else if (this.folded.has(row.id)) rows.length = position + 1;
      any ||= shown;
    }
    return any;
  }
}
