// Taking in the source's messages, and following the end of a run that is still being written.
//
// A reader at the end stays at the end. For one who has scrolled away nothing moves, and a pill
// counts what has come.

import { holdsSelection, setText } from "./dom.js";
import * as format from "./format.js";
import { Model } from "./model.js";

export class Live {
  /** After a reconnection, the model that replaces the page's once it has caught up. */
  #incoming = null;
  #unseen = 0;
  #wasLoaded = false;

  constructor(page) {
    this.page = page;
  }

  get end() {
    return this.page.view.newest ? "start" : "end";
  }

  receive(message) {
    const { page } = this;
    page.missing = message.type === "missing";
    if (page.missing) return page.redraw();
    if (message.reset) this.#incoming = new Model();
    const before = page.model.rows.length;
    (this.#incoming ?? page.model).apply(message);
    if (this.#incoming) {
      if (before > 0 && !message.about.loaded) return;
      [page.model, this.#incoming] = [this.#incoming, null];
      page.search.start(page.view.q);
    } else if (message.rows.length) {
      page.search.searchFrom(
        message.rows.reduce((least, [number]) => Math.min(least, number), Infinity),
      );
    }
    if (this.#wasLoaded && page.time === null) this.#grown(page.model.rows.slice(before));
    if (message.about.loaded && !this.#wasLoaded) this.#loaded();
    page.modelChanged();
  }

  drawPill() {
    const { window, parts, view } = this.page;
    if (window.pinned === this.end || window.isAt(this.end)) this.#unseen = 0;
    parts.pill.hidden = this.#unseen === 0;
    parts.pill.classList.toggle("above", view.newest);
    setText(parts.pill, `${view.newest ? "↑" : "↓"} ${format.plural(this.#unseen, "new update")}`);
  }

  /** A run that is under way opens at its end, unless the reader has already gone somewhere. */
  #loaded() {
    const { window, model, view } = this.page;
    this.#wasLoaded = true;
    const isUntouched = !view.event && window.isAt("start");
    if (model.about.stats.status === "running" && isUntouched) window.pinned = this.end;
  }

  #grown(newRows) {
    const { window, view, parts } = this.page;
    if (holdsSelection(parts.items)) window.pinned = null;
    else if (window.isAt(this.end)) window.pinned = this.end;
    else if (window.pinned !== this.end) window.pinned = null;
    this.#unseen += newRows.filter((row) => view.runtime || row.kind !== "runtime").length;
  }
}
