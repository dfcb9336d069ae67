// The list page: the totals of all runs, their table, a search of their text, and their activity feed.

import { FilterBar, filtersIn } from "../history/filter-bar.js";
import { Connection } from "../lib/connection.js";
import { partsOf, setAttribute } from "../lib/dom.js";
import { setAttentionCount, setPageName } from "../lib/tab-title.js";
import { ActivityFeed } from "./activity-feed.js";
import { ComparePicker } from "./compare-picker.js";
import { PatchedList } from "./patched-list.js";
import { PlaceKeeper } from "./place.js";
import { RunTable } from "./table.js";
import { TextSearch } from "./text-search.js";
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
  #filters;
  #search;
  #place;
  #hasTraces = false;
  #isAnyRunning = false;
  #hasRows = false;
  // One spell of typing is one step for Back.
  #isTyping = false;

  /** @param {HTMLElement} root */
  constructor(root) {
    setPageName(null);
    /** @type {ListParts & HistoryParts} */
    this.parts = partsOf(root);
    const { query, status, totals, scroller, named, feed, feedButton } = this.parts;
    /** @param {Partial<ListView>} changes */
    const changeView = (changes) => this.#changeView(changes);
    this.#totals = new PatchedList(totals);
    const picker = new ComparePicker(this.parts, () => this.#place.save());
    this.#place = new PlaceKeeper(root, [scroller, named], picker, this.#closed.signal);
    this.#table = new RunTable(this.parts, this.#closed.signal, changeView, picker, () => {
      this.#hasRows = !this.parts.table.hidden;
      this.#returnToPlace();
    });
    this.#feed = new ActivityFeed(this.parts, this.#closed.signal, changeView);
    this.#filters = new FilterBar(this.parts, this.#closed.signal, (changes) =>
      changeView({ ...changes, page: 1 }),
    );
    // The table is filtered by the index, which is current once the search has an answer.
    const onReply = () => {
      if (Object.keys(filtersIn(this.#view)).length > 0) this.connection.subscribe();
      this.#returnToPlace();
    };
    this.#search = new TextSearch(this.parts, this.#closed.signal, onReply, changeView);
    this.connection = new Connection(
      () => this.#subscriptions(),
      (message) => this.#receive(message),
    );
    query.addEventListener("input", () => changeView({ q: query.value, limit: "", page: 1 }));
    query.addEventListener("change", () => (this.#isTyping = false));
    status.addEventListener("change", () => changeView({ status: status.value, page: 1 }));
    feedButton.addEventListener("click", () => changeView({ feed: feed.hidden ? "1" : "0" }));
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
      feed: ["0", "1"],
      tab: this.#feed.tabs.map((tab) => tab.dataset.tab),
    });
    this.#isTyping = false;
    query.value = view.q;
    status.value = view.status;
    this.#show(view);
  }

  /** @param {Partial<ListView>} changes */
  #changeView(changes) {
    if ("page" in changes) this.parts.scroller.scrollTop = this.parts.named.scrollTop = 0;
    const isStep = "q" in changes ? !this.#isTyping : !("tab" in changes || "feed" in changes);
    this.#isTyping = "q" in changes;
    this.#show({ ...this.#view, ...changes });
    putInAddress(this.#view, isStep);
    this.#place.save();
  }

  #returnToPlace() {
    this.#place.restore(this.#hasRows && !this.#search.isPending);
  }

  /** @param {ListView} view */
  #show(view) {
    this.#view = view;
    this.#table.show(view);
    this.#feed.show(view);
    this.#filters.show(view);
    this.#search.show(view, this.#isTyping);
    this.#showFeed();
    this.connection.subscribe();
  }

  /** The feed shows while a run is under way, or on request. A search's matches get its room. */
  #showFeed() {
    const { feed, feedButton } = this.parts;
    const { q, tab, feed: choice } = this.#view;
    const isWanted = choice ? choice === "1" : this.#isAnyRunning || tab !== DEFAULT_VIEW.tab;
    const hasRoom = this.#hasTraces && q.trim() === "";
    feedButton.hidden = !hasRoom;
    feed.hidden = !(hasRoom && isWanted);
    setAttribute(feedButton, "aria-expanded", hasRoom && isWanted);
  }

  /** @returns {Subscription[]} */
  #subscriptions() {
    const { q, status, sort, order, page, tab } = this.#view;
    const chosen = { query: q, status: status || null, sort: sort || null };
    return [
      {
        type: "list",
        ...chosen,
        filters: filtersIn(this.#view),
        descending: order === "desc",
        page,
      },
      { type: "activity", tab },
    ];
  }

  /** @param {ListMessage | ActivityMessage} message */
  #receive(message) {
    if (message.type === "activity") return this.#feed.receive(message);
    setAttentionCount(message.totals.attention);
    this.#hasTraces = message.totals.traces > 0;
    const wasAnyRunning = this.#isAnyRunning;
    this.#isAnyRunning = message.totals.running > 0;
    // The feed does not vanish from under someone who is using it.
    if (wasAnyRunning && !this.#isAnyRunning && this.parts.feed.matches(":hover, :focus-within")) {
      this.#changeView({ feed: "1" });
    }
    this.parts.totals.hidden = !this.#hasTraces;
    this.#showFeed();
    this.#totals.draw(message.totalsHtml);
    this.#table.receive(message);
  }
}
