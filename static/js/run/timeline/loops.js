// Which rows belong to a loop, and which of those are folded away.
//
// A loop has no row of its own in the model. Its heading is drawn above the first of its rows that
// is shown, its lead, and while the loop is folded, in that row's place.

import { present } from "../../lib/required.js";
import { holdsSelection } from "../../lib/selection.js";

const NOTHING = -1;

export class Loop {
  /** @type {Row[]} */
  rows = [];
  /** Its heading. */
  html = "";
  /** The number of the last row that is folded away. Rounds that came later are shown. */
  foldedTo = NOTHING;
  /** Whether the reader, or a jump, has opened it. */
  isOpened = false;

  get isFolded() {
    return this.foldedTo !== NOTHING;
  }

  /**
   * A turn goes only if all of it does.
   * @param {Row} row
   */
  hides(row) {
    return (row.isTurn ? (row.items?.at(-1) ?? row) : row).number <= this.foldedTo;
  }

  /** @param {boolean} folded */
  setFolded(folded) {
    this.isOpened = !folded;
    this.foldedTo = folded ? present(this.rows.at(-1)).number : NOTHING;
  }
}

export class Loops {
  /**
   * By the id of their first row.
   * @type {Map<string, Loop>}
   */
  #loops = new Map();
  /** @type {Diagnosis | null} */
  #diagnosis = null;

  /** @param {TracePage} page */
  constructor(page) {
    this.page = page;
  }

  get anyKnown() {
    return this.#loops.size > 0;
  }

  /** Takes in a new diagnosis. Call it before the layout changes, to see what is on the screen. */
  update() {
    const { model } = this.page;
    if (!model.diagnosis || model.diagnosis === this.#diagnosis) return;
    const beingRead = this.#rowsBeingRead();
    const before = this.#loops;
    for (const loop of before.values()) for (const row of loop.rows) row.loop = null;
    [this.#loops, this.#diagnosis] = [new Map(), model.diagnosis];
    for (const { first, last, html } of spansOf(model.diagnosis, model)) {
      const rows = model.rows.slice(first.number, last.number + 1).filter(isOfSameAgent(first));
      // Two actions can fail in one cycle, which folds once.
      if (rows.length === 0 || rows.some((row) => row.loop)) continue;
      const loop = Object.assign(before.get(first.id) ?? new Loop(), { rows, html });
      for (const row of rows) row.loop = loop;
      const isInUse = rows.some((row) => !loop.hides(row) && beingRead.has(row.id));
      if (!loop.isOpened && !isInUse) loop.setFolded(true);
      else if (!loop.isFolded) loop.isOpened = true;
      this.#loops.set(first.id, loop);
    }
  }

  /**
   * Opens the loops that hide this row, and says whether there were any.
   * @param {Row} row
   */
  reveal(row) {
    let any = false;
    for (let outer = /** @type {Row | null} */ (row); outer; outer = outer.parent) {
      if (!outer.loop?.hides(outer)) continue;
      outer.loop.setFolded(false);
      any = true;
    }
    return any;
  }

  #rowsBeingRead() {
    const { window, model, opened, view, isUntouched } = this.page;
    const ids = [view.event, ...opened.keys()];
    for (const [id, item] of window.elements) if (holdsSelection(item)) ids.push(id);
    // Until the reader has moved, a page that has just opened may still take its shape.
    if (this.#diagnosis || !isUntouched) {
      const [first, last] = window.onScreen;
      ids.push(...window.rows.slice(first, last + 1).map((row) => row.id));
    }
    /** @type {Set<string>} */
    const read = new Set();
    for (const id of ids) {
      for (let row = model.byId.get(id) ?? null; row; row = row.parent) read.add(row.id);
    }
    return read;
  }
}

/**
 * The longest first.
 * @param {Diagnosis} diagnosis
 * @param {Model} model
 */
function spansOf({ findings }, { byId }) {
  return findings
    .flatMap((finding) => {
      const [first, last, html] = [
        byId.get(finding.first),
        byId.get(finding.last),
        finding.loopRow,
      ];
      return first && last && html
        ? [{ first, last, html, length: last.number - first.number }]
        : [];
    })
    .sort((a, b) => b.length - a.length);
}

/**
 * @param {Row} first
 * @returns {(row: Row) => boolean}
 */
function isOfSameAgent({ parent, session }) {
  return (row) => row.parent === parent && row.session === session;
}

/**
 * The rows that are left once loops are folded, and the loop that each lead stands for.
 * @param {Row[]} rows
 * @param {Set<string>} collapsed
 * @returns {[Row[], Map<Row, Loop>]}
 */
export function foldLoops(rows, collapsed) {
  const kept = [];
  /** @type {Map<Row, Loop>} */
  const leads = new Map();
  /** @type {Set<Loop>} */
  const led = new Set();
  // A subagent's rows go with its call.
  /** @type {Set<Row>} */
  const hiddenCalls = new Set();
  for (const row of rows) {
    const { loop } = row;
    const isInHiddenCall = row.parent !== null && hiddenCalls.has(row.parent);
    const isHidden = isInHiddenCall || (loop?.hides(row) ?? false);
    if (row.isTurn) {
      if (!isHidden || collapsed.has(row.id)) kept.push(row);
      continue;
    }
    if (isHidden && row.items) hiddenCalls.add(row);
    const isLead = loop !== null && !isInHiddenCall && !led.has(loop) && isHidden === loop.isFolded;
    if (isLead) {
      leads.set(row, loop);
      led.add(loop);
    }
    if (isLead || !isHidden) kept.push(row);
  }
  return [kept, leads];
}
