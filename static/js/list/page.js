// The list page: the totals of all runs, their table and their activity feed.

import { Connection } from "../lib/connection.js";
import { partsOf } from "../lib/dom.js";
import { setAttentionCount, setPageName } from "../lib/tab-title.js";
import { ActivityFeed } from "./activity-feed.js";
import { PatchedList } from "./patched-list.js";
import { RunTable } from "./table.js";
import { DEFAULT_VIEW, putInAddress, viewInAddress } from "./view.js";

/** Follows a `#/compare` address. A link with an access token comes here for its cookie. */
function redirectToComparison() {
  if (location.hash.startsWith("#/compare?")) location.replace(location.hash.slice(2));
}

export class ListPage {
  #closed = new AbortController();
  /** @type {ListView} */
  #view = DEFAULT_VIEW;
  #totals;
  #table;
  #feed;

  /** @param {HTMLElement} root */
  constructor(root) {
    setPageName(null);
    /** @type {ListParts} */
    this.parts = partsOf(root);
    const { query, status, totals } = this.parts;
    /** @param {Partial<ListView>} changes */
    const changeView = (changes) => this.#changeView(changes);
    this.#totals = new PatchedList(totals);
    this.#table = new RunTable(this.parts, this.#closed.signal, changeView);
    this.#feed = new ActivityFeed(this.parts, this.#closed.signal, changeView);
    this.connection = new Connection(
      () => this.#subscriptions(),
      (message) => this.#receive(message),
    );
    query.addEventListener("input", () => changeView({ q: query.value, page: 1 }));
    status.addEventListener("change", () => changeView({ status: status.value, page: 1 }));
    this.restore();
  }

  close() {
    this.#closed.abort();
    this.connection.close();
  }

  restore() {
    redirectToComparison();
    const { query, status } = this.parts;
    const view = viewInAddress({
      status: [...status.options].map((option) => option.value),
      sort: this.#table.sortButtons.map((button) => button.dataset.sort),
      order: ["desc"],
      tab: this.#feed.tabs.map((tab) => tab.dataset.tab),
    });
    query.value = view.q;
    status.value = view.status;
    this.#show(view);
  }

  /** @param {Partial<ListView>} changes */
  #changeView(changes) {
    if ("page" in changes) this.parts.scroller.scrollTop = 0;
    this.#show({ ...this.#view, ...changes });
    putInAddress(this.#view);
  }

  /** @param {ListView} view */
  #show(view) {
    this.#view = view;
    this.#table.show(view);
    this.#feed.show(view);
    this.connection.subscribe();
  }

  /** @returns {Subscription[]} */
  #subscriptions() {
    const { q, status, sort, order, page, tab } = this.#view;
    const chosen = { query: q, status: status || null, sort: sort || null };
    return [
      { type: "list", ...chosen, descending: order === "desc", page },
      { type: "activity", tab },
    ];
  }

  /** @param {ListMessage | ActivityMessage} message */
  #receive(message) {
    if (message.type === "activity") return this.#feed.receive(message);
    setAttentionCount(message.totals.attention);
    this.parts.totals.hidden = this.parts.feed.hidden = message.totals.traces === 0;
    this.#totals.draw(message.totalsHtml);
    this.#table.receive(message);
  }
}
