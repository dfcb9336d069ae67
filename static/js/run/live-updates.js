// Applies the source's messages to the model, and follows the end of a run that is under way.
//
// A user at the end stays at the end. For one who has scrolled away nothing moves, and a pill
// counts what has come.

import { setText } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { containsSelection } from "../lib/selection.js";
import { RunModel } from "./data/model.js";

export class LiveUpdates {
  /**
   * After a reconnection, the model that replaces the page's once it has caught up.
   * @type {RunModel | null}
   */
  #incoming = null;
  /** How many rows there were when the user was last at the end. */
  #seen = 0;
  #wasLoaded = false;

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
  }

  get end() {
    return this.page.view.newest ? "start" : "end";
  }

  /** @param {RunMessage} message */
  receive(message) {
    const { page } = this;
    if (message.type === "diagnosis") {
      (this.#incoming ?? page.model).diagnosis = message;
      return page.redrawSoon();
    }
    page.missing = page.htmlCache.paused = message.type === "missing";
    if (message.type === "missing") return page.redraw();
    if (message.reset) this.#incoming = new RunModel();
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
    const { viewport, parts, view, model, layout } = this.page;
    const isAtEnd = viewport.pinned === this.end || viewport.isAt(this.end);
    // Rows that have come since the last drawing are not yet in view, even at the end.
    if (isAtEnd) this.#seen = Math.max(this.#seen, layout.rowCount);
    const unseen = model.rows.slice(this.#seen, layout.rowCount).filter(layout.passes).length;
    parts.pill.hidden = unseen === 0;
    parts.pill.classList.toggle("above", view.newest);
    setText(parts.pill, `${view.newest ? "↑" : "↓"} ${format.plural(unseen, "new update")}`);
  }

  /** Scrolls to the end of a run that is under way, unless the user has already moved. */
  #loaded() {
    const { viewport, model, view } = this.page;
    this.#wasLoaded = true;
    const isUntouched = !view.event && viewport.isAt("start");
    if (model.about?.stats.status === "running" && isUntouched) viewport.pinned = this.end;
  }

  /**
   * Swaps in a new model. The old diagnosis stays until the next, so a reconnection moves nothing.
   * @param {RunModel} model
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
    if (afresh) return search.text === view.q ? search.restart() : search.start(view.q);
    if (rows.length)
      search.searchFrom(rows.reduce((least, [number]) => Math.min(least, number), Infinity));
  }

  #keepFollowing() {
    const { viewport, parts } = this.page;
    if (containsSelection(parts.items)) viewport.pinned = null;
    else if (viewport.isAt(this.end)) viewport.pinned = this.end;
    else if (viewport.pinned !== this.end) viewport.pinned = null;
  }
}
