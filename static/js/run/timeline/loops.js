// Tracks which rows belong to a loop, and which of those are folded away.
//
// A loop has no row of its own in the model. Its heading is drawn above the first of its rows that
// is shown, or in that row's place while the loop is folded.

import { required } from "../../lib/required.js";
import { containsSelection } from "../../lib/selection.js";

const NOT_FOLDED = -1;

export class Loop {
  /** @type {Row[]} */
  rows = [];
  /** The HTML of its heading. */
  html = "";
  /** The number of the last row that is folded away. Rounds that came later are shown. */
  foldedTo = NOT_FOLDED;
  /** Whether the user, or a jump, has opened it. */
  isOpened = false;

  get isFolded() {
    return this.foldedTo !== NOT_FOLDED;
  }

  /**
   * Whether this row is folded away. A turn is hidden only if all of its rows are.
   * @param {Row} row
   */
  hides(row) {
    return (row.isTurn ? (row.children?.at(-1) ?? row) : row).number <= this.foldedTo;
  }

  /** @param {boolean} folded */
  setFolded(folded) {
    this.isOpened = !folded;
    this.foldedTo = folded ? required(this.rows.at(-1)).number : NOT_FOLDED;
  }
}

export class Loops {
  /** @type {Map<string, Loop>} By the id of their first row. */
  #loops = new Map();
  /** @type {RunModel["findingSpans"] | null} */
  #spans = null;

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
  }

  get anyKnown() {
    return this.#loops.size > 0;
  }

  /** Takes in new findings. Call it before the layout changes, to see what is on the screen. */
  update() {
    const { model, placedFindings } = this.page;
    if (!model.diagnosis || placedFindings.spans === this.#spans) return;
    const beingRead = this.#rowsBeingRead();
    const before = this.#loops;
    for (const loop of before.values()) for (const row of loop.rows) row.loop = null;
    [this.#loops, this.#spans] = [new Map(), placedFindings.spans];
    for (const { first, last, html } of loopSpans(placedFindings.spans)) {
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
    const { viewport, model, folding, view, isUntouched } = this.page;
    const ids = [view.event, ...folding.opened.keys()];
    for (const [id, item] of viewport.elements) if (containsSelection(item)) ids.push(id);
    // Until the user has moved, loops may fold on a page that has just opened.
    if (this.#spans || !isUntouched) ids.push(...viewport.visibleRows.map((row) => row.id));
    /** @type {Set<string>} */
    const read = new Set();
    for (const id of ids) {
      for (let row = model.byId.get(id) ?? null; row; row = row.parent) read.add(row.id);
    }
    return read;
  }
}

/**
 * Lists the first and last rows of each loop, the longest loop first.
 * @param {RunModel["findingSpans"]} findingSpans
 */
function loopSpans(findingSpans) {
  return findingSpans
    .flatMap(({ finding: { loopRow: html }, first, last }) =>
      html ? [{ first, last, html, length: last.number - first.number }] : [],
    )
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
 * Returns the rows that are left once loops are folded, and the loops by their heading's row.
 * @param {Row[]} rows
 * @param {Set<string>} collapsed
 * @returns {[Row[], Map<Row, Loop>]}
 */
export function foldLoops(rows, collapsed) {
  const kept = [];
  /** @type {Map<Row, Loop>} */
  const loopHeads = new Map();
  /** @type {Set<Loop>} */
  const headed = new Set();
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
    if (isHidden && row.children) hiddenCalls.add(row);
    const hasHeading =
      loop !== null && !isInHiddenCall && !headed.has(loop) && isHidden === loop.isFolded;
    if (hasHeading) {
      loopHeads.set(row, loop);
      headed.add(loop);
    }
    if (hasHeading || !isHidden) kept.push(row);
  }
  return [kept, loopHeads];
}
