// Applies the source's messages to the model, and follows the end of a run that is under way.
//
// A user at the end stays at the end. For one who has scrolled away nothing moves, and a pill
// counts what has come.

import { setText } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { containsSelection } from "../lib/selection.js";
import { RunModel } from "./data/model.js";
import { Unseen } from "./timeline/unseen.js";

export class LiveUpdates {
  /**
   * After a reconnection, the model that replaces the page's once it has caught up.
   * @type {RunModel | null}
   */
  #incoming = null;
  #unseen = new Unseen();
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
    if (this.#wasLoaded && page.time === null) this.#keepFollowing();
    else this.#unseen.skipTo(page.model.rows.length);
    const hasJustLoaded = message.about.loaded && !this.#wasLoaded;
    if (hasJustLoaded) this.#loaded();
    page.modelChanged();
    // Nothing may be drawn or fetched for the rows of the model that has gone. And to the next
    // message, a timeline that had yet to be drawn would look as if it were at its end.
    if (replaces || hasJustLoaded) page.redraw();
  }

  drawPill() {
    const { viewport, parts, view, layout } = this.page;
    const unseen = this.#unseen;
    const isAtEnd = viewport.pinned === this.end || viewport.isAt(this.end);
    unseen.update(layout, isAtEnd, viewport.covers());
    const count = unseen.atEnd.concat(unseen.furtherBack).filter(layout.passes).length;
    const target = this.#rowFurtherBack;
    const isAbove = target ? layout.positionFor(target) < viewport.onScreen[0] : view.newest;
    parts.pill.hidden = count === 0;
    parts.pill.classList.toggle("above", isAbove);
    setText(parts.pill, `${isAbove ? "↑" : "↓"} ${format.plural(count, "new update")}`);
  }

  /** Goes where the pill points: to the end, or from there to what came in further back. */
  showUnseen() {
    const row = this.#rowFurtherBack;
    if (!row) return this.page.followEnd();
    this.#unseen.furtherBack = [];
    this.page.navigation.goTo(row, { push: false });
  }

  get #rowFurtherBack() {
    const [{ atEnd, furtherBack }, { passes }] = [this.#unseen, this.page.layout];
    return atEnd.some(passes) ? undefined : furtherBack.find(passes);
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
    this.#unseen.moveTo(model);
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
