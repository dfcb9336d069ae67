// Taking in the source's messages, and following the end of a run that is still being written.
//
// A reader at the end stays at the end. For one who has scrolled away nothing moves, and a pill
// counts what has come.

import { setText } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { holdsSelection } from "../lib/selection.js";
import { Model } from "./data/model.js";

export class Live {
  /**
   * After a reconnection, the model that replaces the page's once it has caught up.
   * @type {Model | null}
   */
  #incoming = null;
  /** How many rows there were when the reader was last at the end. */
  #seen = 0;
  #wasLoaded = false;

  /** @param {TracePage} page */
  constructor(page) {
    this.page = page;
  }

  get end() {
    return this.page.view.newest ? "start" : "end";
  }

  /** @param {TraceMessage} message */
  receive(message) {
    const { page } = this;
    if (message.type === "diagnosis") {
      (this.#incoming ?? page.model).diagnosis = message;
      return page.redrawSoon();
    }
    page.missing = page.fragments.paused = message.type === "missing";
    if (message.type === "missing") return page.redraw();
    if (message.reset) this.#incoming = new Model();
    (this.#incoming ?? page.model).apply(message);
    const replaces = this.#incoming !== null;
    if (replaces && page.model.rows.length > 0 && !message.about.loaded) return;
    if (this.#incoming) this.#replaceModel(this.#incoming);
    this.#search(message.rows, replaces);
    this.#seen = Math.min(this.#seen, page.model.rows.length);
    if (this.#wasLoaded && page.time === null) this.#keepFollowing();
    else this.#seen = page.model.rows.length;
    const hasJustLoaded = message.about.loaded && !this.#wasLoaded;
    if (hasJustLoaded) this.#loaded();
    page.modelChanged();
    // Nothing may be drawn or fetched for the rows of the model that has gone. And to the next
    // message, a timeline that had yet to be drawn would look as if it were at its end.
    if (replaces || hasJustLoaded) page.redraw();
  }

  drawPill() {
    const { window, parts, view, model, layout } = this.page;
    const isAtEnd = window.pinned === this.end || window.isAt(this.end);
    // Rows that have come since the last drawing are not yet in view, even at the end.
    if (isAtEnd) this.#seen = Math.max(this.#seen, layout.rowCount);
    const unseen = model.rows.slice(this.#seen, layout.rowCount).filter(layout.passes).length;
    parts.pill.hidden = unseen === 0;
    parts.pill.classList.toggle("above", view.newest);
    setText(parts.pill, `${view.newest ? "↑" : "↓"} ${format.plural(unseen, "new update")}`);
  }

  /** A run that is under way opens at its end, unless the reader has already gone somewhere. */
  #loaded() {
    const { window, model, view } = this.page;
    this.#wasLoaded = true;
    const isUntouched = !view.event && window.isAt("start");
    if (model.about?.stats.status === "running" && isUntouched) window.pinned = this.end;
  }

  /**
   * The old diagnosis stands until the next comes, so that a reconnection moves nothing.
   * @param {Model} model
   */
  #replaceModel(model) {
    const { page } = this;
    model.diagnosis ??= page.model.diagnosis && { ...page.model.diagnosis };
    page.model = model;
    this.#incoming = null;
  }

  /**
   * @param {RowMetadata[]} rows
   * @param {boolean} afresh
   */
  #search(rows, afresh) {
    const { search, view } = this.page;
    if (afresh) return search.text === view.q ? search.again() : search.start(view.q);
    if (rows.length)
      search.searchFrom(rows.reduce((least, [number]) => Math.min(least, number), Infinity));
  }

  #keepFollowing() {
    const { window, parts } = this.page;
    if (holdsSelection(parts.items)) window.pinned = null;
    else if (window.isAt(this.end)) window.pinned = this.end;
    else if (window.pinned !== this.end) window.pinned = null;
  }
}
