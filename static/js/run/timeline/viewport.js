// The timeline's viewport: a virtual list, which keeps only the nearby rows in the document.
//
// Browsers cap an element's height, so there is no spacer the size of the whole list. The window
// slides as the user nears its edge, and every change is made with one row held in its place.

import { focusWithoutRing, setChildren } from "../../lib/dom.js";
import { clamp, partitionPoint } from "../../lib/numbers.js";
import { required } from "../../lib/required.js";
import { containsSelection } from "../../lib/selection.js";

const ROW_HEIGHT = 24;
// Rows kept beyond each edge of the screen. A conversation's rows are taller, and cost more.
const MARGIN = 60;
const CONVERSATION_MARGIN = 30;
// After a jump the screen is filled first, and the margins a moment later.
const JUMP_MARGIN = 2;
const RESTORE_MARGINS_MS = 200;
// Sliding cuts a smooth scroll short, so it waits for a rest unless very few rows are left.
const SLIDE_AT_REST_SHARE = 0.75;
const SLIDE_AT_ONCE = 10;
const END_SLACK_PX = 4;

/**
 * Returns the most rows that fit in this height.
 * @param {number} pixels
 */
function rowsIn(pixels) {
  return Math.ceil(Math.max(0, pixels) / ROW_HEIGHT);
}

export class Viewport {
  /** @type {Map<string, HTMLElement>} The element of each row in the window, in order, by id. */
  elements = new Map();
  /** @type {End | null} The end of the list that the view sticks to, if any. */
  pinned = null;
  /** @type {Layout | null} */
  layout = null;
  #first = 0;
  #expectedTop = 0;
  #hasJumped = false;
  #restoreMargins = 0;

  /**
   * `draw(row, element)` brings an element up to date; `onMove()` follows every change.
   * @param {HTMLElement} scroller
   * @param {HTMLElement} content
   * @param {{draw: (row: Row, element: HTMLElement) => void, onMove: () => void}} callbacks
   */
  constructor(scroller, content, { draw, onMove }) {
    this.scroller = scroller;
    this.content = content;
    this.draw = draw;
    this.onMove = onMove;
    scroller.addEventListener("scroll", () => this.#scrolled(), { passive: true });
    scroller.addEventListener("scrollend", () => this.#slide(this.#slideAtRest));
  }

  close() {
    clearTimeout(this.#restoreMargins);
  }

  get rows() {
    return this.layout?.rows ?? [];
  }

  /** The positions of the first and last rows on the screen. */
  get onScreen() {
    const { scrollTop, clientHeight } = this.scroller;
    const elements = [...this.elements.values()];
    /** @param {number} y */
    const startingBy = (y) =>
      this.#first + Math.max(0, partitionPoint(elements, (each) => each.offsetTop < y) - 1);
    return [startingBy(scrollTop + 2), startingBy(scrollTop + clientHeight)];
  }

  get visibleRows() {
    const [first, last] = this.onScreen;
    return this.rows.slice(first, last + 1);
  }

  /** The first row on the screen and its distance from the top, which `returnTo` takes. */
  get topAnchor() {
    const id = this.rows[this.onScreen[0]]?.id;
    return id === undefined ? null : { id, offset: this.#offsetOf(id) };
  }

  /** @param {Row} row */
  isOnScreen(row) {
    return this.visibleRows.includes(row);
  }

  /**
   * Returns a test of whether a row is on the screen, or is folded into one that is.
   * @returns {(row: Row) => boolean}
   */
  covers() {
    const [first, last] = this.onScreen;
    const [from, until] = [this.rows[first]?.order ?? 0, this.rows[last + 1]?.order ?? Infinity];
    const count = this.layout?.rowCount ?? 0;
    return ({ number, order }) => number < count && order >= from && order < until;
  }

  /** @param {End} end */
  isAt(end) {
    const { scrollTop, scrollHeight, clientHeight } = this.scroller;
    if (end === "start") return this.#first === 0 && scrollTop <= END_SLACK_PX;
    const isLast = this.#first + this.elements.size >= this.rows.length;
    return isLast && scrollHeight - scrollTop - clientHeight <= END_SLACK_PX;
  }

  /**
   * Shows a layout, or the same one afresh, leaving the user where they are.
   * @param {Layout | null} [layout]
   * @param {string | null} [wantedAnchorId]
   */
  show(layout = this.layout, wantedAnchorId = null) {
    if (!layout) return;
    this.#noticeScroll();
    const anchorId =
      wantedAnchorId !== null && this.elements.has(wantedAnchorId)
        ? wantedAnchorId
        : this.#chooseAnchor()?.id;

    this.layout = layout;
    if (this.pinned) return this.pin(this.pinned);
    if (anchorId === undefined) return this.#render(0, 0);
    const offset = this.#offsetOf(anchorId);
    const above = [...this.elements.keys()].indexOf(anchorId);
    const now = layout.positionOf(anchorId);
    if (this.rows[now]?.id !== anchorId) return this.#render(this.#standInFor(anchorId), 0);
    // Keeping the window's start spares the scroll position, which the user may be moving.
    const spare = above - rowsIn(offset);
    this.#render(now, offset, spare >= this.#slideAtRest ? above : undefined);
  }

  /** @param {ScrollAnchor} anchor */
  returnTo({ id, offset }) {
    this.scrollTo(required(this.layout).positionOf(id), offset);
  }

  /** @param {End} end */
  pin(end) {
    this.pinned = end;
    if (end === "start") return this.#render(0, 0);
    // The last row may be taller than the screen, so it is its foot that is placed.
    this.#render(
      this.rows.length - 1,
      -Infinity,
      this.#margin + rowsIn(this.scroller.clientHeight),
    );
  }

  /**
   * Puts the row at this position `offset` pixels below the top of the screen.
   * @param {number} position
   * @param {number} [offset]
   */
  scrollTo(position, offset = 0) {
    this.pinned = null;
    this.#render(position, offset);
  }

  /**
   * Brings a row into view: by the least scrolling if it is near, else with some context.
   * @param {Row} row
   */
  reveal(row) {
    const element = this.elements.get(row.id);
    const { scrollTop, clientHeight } = this.scroller;
    const top = element ? element.offsetTop - scrollTop : Infinity;
    const lowest = Math.max(
      0,
      clientHeight - Math.min(element?.offsetHeight ?? 0, clientHeight / 2) - ROW_HEIGHT,
    );
    const isNear = top > -3 * ROW_HEIGHT && top < clientHeight + 3 * ROW_HEIGHT;
    const offset = isNear ? clamp(top, 0, lowest) : clientHeight / 3;
    this.scrollTo(required(this.layout).positionOf(row.id), offset);
  }

  /**
   * Returns the position to go to for a row that is not shown: its work's line, or the next row.
   * @param {string} id
   */
  #standInFor(id) {
    const layout = required(this.layout);
    const row = layout.model.byId.get(id);
    return row?.work && layout.foldsWork ? layout.positionFor(row) : layout.positionOf(id);
  }

  /** @param {string} id */
  #offsetOf(id) {
    return (this.elements.get(id)?.offsetTop ?? 0) - this.scroller.scrollTop;
  }

  /** Picks the row to hold in place: the one on the screen that the user would most mind moving. */
  #chooseAnchor() {
    const seen = this.visibleRows;
    /** @param {Row} row */
    const elementOf = (row) => required(this.elements.get(row.id));
    // A row that is still loading may grow, and newest first, rows arrive just under their turn.
    /** @param {Row} row */
    const isSteady = (row) =>
      !elementOf(row).querySelector(".row.loading") && !(this.layout?.view.newest && row.children);
    /** @param {Row} row */
    const isSelectedText = (row) => containsSelection(elementOf(row));
    return (
      seen.find(isSelectedText) ?? (this.isAt("start") ? null : seen.find(isSteady)) ?? seen[0]
    );
  }

  /**
   * @param {number} position
   * @param {number} offset
   * @param {number | null} [above]
   */
  #render(position, offset, above = null) {
    const { rows, scroller } = this;
    position = clamp(position, 0, rows.length - 1);
    if (rows.length > 0 && !this.elements.has(rows[position].id)) this.#shrinkMargins();
    const below = this.#margin + 1 + rowsIn(scroller.clientHeight - Math.max(0, offset));
    this.#first = Math.max(0, position - (above ?? this.#margin + rowsIn(offset)));
    /** @type {Map<string, HTMLElement>} */
    const elements = new Map();
    for (const row of rows.slice(this.#first, position + below)) {
      elements.set(row.id, this.elements.get(row.id) ?? document.createElement("div"));
    }
    this.elements = elements;
    const hadFocus = this.content.contains(document.activeElement);
    setChildren(this.content, [...elements.values()]);
    let index = this.#first;
    for (const element of elements.values()) this.draw(rows[index++], element);
    const top = Math.min(
      (elements.get(rows[position]?.id)?.offsetTop ?? 0) - offset,
      scroller.scrollHeight,
    );
    if (Math.abs(top - scroller.scrollTop) >= 1) scroller.scrollTop = top;
    this.#expectedTop = scroller.scrollTop;
    if (hadFocus && !this.content.contains(document.activeElement)) focusWithoutRing(scroller);
    this.onMove();
  }

  get #fullMargin() {
    return this.layout?.foldsWork ? CONVERSATION_MARGIN : MARGIN;
  }

  get #margin() {
    return this.#hasJumped ? JUMP_MARGIN : this.#fullMargin;
  }

  /** At rest, the window slides if fewer rows than this are left beyond an edge. */
  get #slideAtRest() {
    return SLIDE_AT_REST_SHARE * this.#fullMargin;
  }

  #shrinkMargins() {
    this.#hasJumped = true;
    clearTimeout(this.#restoreMargins);
    this.#restoreMargins = setTimeout(() => {
      this.#hasJumped = false;
      this.show();
    }, RESTORE_MARGINS_MS);
  }

  /** Notes a scroll before its event, which comes a frame late, so no redraw undoes it. */
  #noticeScroll() {
    if (Math.abs(this.scroller.scrollTop - this.#expectedTop) < 1) return;
    this.#expectedTop = this.scroller.scrollTop;
    this.#hasJumped = false;
    if (this.pinned && !this.isAt(this.pinned)) this.pinned = null;
  }

  #scrolled() {
    this.#noticeScroll();
    if (this.layout && !this.#slide(SLIDE_AT_ONCE)) this.onMove();
  }

  /**
   * Centres the window on the screen if fewer than `least` rows are left on either side.
   * @param {number} least
   */
  #slide(least) {
    if (this.#hasJumped) return false;
    const [first, last] = this.onScreen;
    const stop = this.#first + this.elements.size;
    const nearTop = this.#first > 0 && first - this.#first < least;
    const nearEnd = stop < this.rows.length && stop - last < least;
    if (nearTop || nearEnd) this.#render(first, this.#offsetOf(this.rows[first].id));
    return nearTop || nearEnd;
  }
}
