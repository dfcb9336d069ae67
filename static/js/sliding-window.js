// Keeps only the rows near the reader in the document, however long the timeline is.
//
// Browsers cap an element's height, so there is no spacer the size of the whole list. The window
// slides as the reader nears its edge, and every change is made with one row held in its place.

import { clamp, setChildren } from "./dom.js";

const ROW_HEIGHT = 24;
// Rows kept beyond each edge of the screen, and how few may be left before the window slides.
const MARGIN = 60;
const SLIDE_AT = 25;
const END_SLACK_PX = 4;

export class SlidingWindow {
  /** The element of each row in the window, in order, by id. */
  elements = new Map();
  /** "start" or "end" while the view sticks to that end of the list. */
  pinned = null;
  layout = null;
  #first = 0;
  #expectedTop = 0;

  /** `draw(row, element)` brings an element up to date; `moved()` follows every change. */
  constructor(scroller, content, { draw, moved }) {
    this.scroller = scroller;
    this.content = content;
    this.draw = draw;
    this.moved = moved;
    scroller.addEventListener("scroll", () => this.#scrolled(), { passive: true });
  }

  get rows() {
    return this.layout?.rows ?? [];
  }

  /** The positions of the first and last rows on the screen. */
  get onScreen() {
    const { scrollTop, clientHeight } = this.scroller;
    const elements = [...this.elements.values()];
    const first = elements.findIndex((each) => each.offsetTop + each.offsetHeight > scrollTop + 1);
    const last = elements.findLastIndex((each) => each.offsetTop < scrollTop + clientHeight);
    return [this.#first + Math.max(0, first), this.#first + Math.max(0, last)];
  }

  isAt(end) {
    const { scrollTop, scrollHeight, clientHeight } = this.scroller;
    if (end === "start") return this.#first === 0 && scrollTop <= END_SLACK_PX;
    const isLast = this.#first + this.elements.size >= this.rows.length;
    return isLast && scrollHeight - scrollTop - clientHeight <= END_SLACK_PX;
  }

  /** Shows a layout, or the same one afresh, leaving the reader where they are. */
  show(layout = this.layout, holdId = null) {
    const position = this.onScreen[0];
    const heldId = this.elements.has(holdId)
      ? holdId
      : [...this.elements.keys()][position - this.#first];
    const held = this.elements.get(heldId);
    const offset = held ? held.offsetTop - this.scroller.scrollTop : 0;
    const above = [...this.elements.keys()].indexOf(heldId);
    this.layout = layout;
    if (this.pinned) this.pin(this.pinned);
    else if (!held) this.#place(0, 0);
    else {
      const now = layout.positionOf(heldId);
      const isThere = this.rows[now]?.id === heldId;
      this.#place(now, isThere ? offset : 0, isThere && above >= SLIDE_AT ? above : MARGIN);
    }
  }

  pin(end) {
    this.pinned = end;
    if (end === "start") this.#place(0, 0);
    else this.#place(this.rows.length - 1, -Infinity, MARGIN + this.#screenful);
  }

  /** Puts the row at this position `offset` pixels below the top of the screen. */
  scrollTo(position, offset = 0) {
    this.pinned = null;
    this.#place(position, offset, MARGIN + Math.ceil(offset / ROW_HEIGHT));
  }

  /** Brings a row into view: by the least scrolling if it is near, else with some context. */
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
    this.scrollTo(this.layout.positionOf(row.id), offset);
  }

  get #screenful() {
    return Math.ceil(this.scroller.clientHeight / ROW_HEIGHT);
  }

  #place(position, offset, above = MARGIN) {
    const { rows, scroller } = this;
    position = clamp(position, 0, rows.length - 1);
    this.#first = Math.max(0, position - above);
    const elements = new Map();
    for (const row of rows.slice(this.#first, position + this.#screenful + MARGIN)) {
      elements.set(row.id, this.elements.get(row.id) ?? document.createElement("div"));
    }
    this.elements = elements;
    setChildren(this.content, [...elements.values()]);
    let index = this.#first;
    for (const element of elements.values()) this.draw(rows[index++], element);
    const top = Math.min(
      (elements.get(rows[position]?.id)?.offsetTop ?? 0) - offset,
      scroller.scrollHeight,
    );
    if (Math.abs(top - scroller.scrollTop) >= 1) scroller.scrollTop = top;
    this.#expectedTop = scroller.scrollTop;
    this.moved();
  }

  #scrolled() {
    if (Math.abs(this.scroller.scrollTop - this.#expectedTop) < 1) return;
    this.#expectedTop = this.scroller.scrollTop;
    if (this.pinned && !this.isAt(this.pinned)) this.pinned = null;
    const [first, last] = this.onScreen;
    const stop = this.#first + this.elements.size;
    const nearTop = this.#first > 0 && first - this.#first < SLIDE_AT;
    const nearEnd = stop < this.rows.length && stop - last < SLIDE_AT;
    if (!nearTop && !nearEnd) return this.moved();
    const held = this.elements.get(this.rows[first].id);
    this.#place(first, held.offsetTop - this.scroller.scrollTop);
  }
}
