// The list page's feed of the latest events of all runs, and its tabs.

import { childrenOf, hasModifier, setAttribute, targetOf } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { required } from "../lib/required.js";
import { containsSelection } from "../lib/selection.js";
import { DeferredRedraw } from "./deferred-redraw.js";
import { PatchedList } from "./patched-list.js";
import { ROW_MOVES } from "./view.js";

/** @type {Record<string, number>} */
const TAB_MOVES = { ArrowRight: 1, ArrowLeft: -1 };
const POINTER_REST_MS = 2000;

export class ActivityFeed {
  #entries;
  #redraw;
  #wantedTab = "";
  #drawnTab = "";

  /**
   * `changeView` gets the changes that the user makes to the view.
   * @param {ListParts} parts
   * @param {AbortSignal} signal
   * @param {(changes: Partial<ListView>) => void} changeView
   */
  constructor(parts, signal, changeView) {
    const { tabs, entries, paused } = parts;
    this.parts = parts;
    this.tabs = childrenOf(tabs);
    this.#entries = new PatchedList(entries, writeTimes);
    this.#redraw = new DeferredRedraw(entries, signal, {
      afterMoveMs: POINTER_REST_MS,
      isInUse: () => containsSelection(entries) || entries.querySelector(":focus-visible") !== null,
      onDefer: (isDeferred) => (paused.hidden = !isDeferred),
    });
    for (const [index, tab] of this.tabs.entries()) {
      tab.addEventListener("click", () => changeView({ tab: required(tab.dataset.tab) }));
      tab.addEventListener("keydown", (event) => {
        if (!(event.key in TAB_MOVES) || hasModifier(event)) return;
        const other = required(this.tabs.at((index + TAB_MOVES[event.key]) % this.tabs.length));
        other.focus();
        other.click();
      });
    }
    entries.addEventListener("keydown", moveFocus);
  }

  /** @param {ListView} view */
  show(view) {
    this.#wantedTab = view.tab;
    for (const tab of this.tabs) {
      const isChosen = tab.dataset.tab === view.tab;
      setAttribute(tab, "aria-selected", isChosen);
      tab.tabIndex = isChosen ? 0 : -1;
      if (isChosen) setAttribute(this.parts.panel, "aria-labelledby", tab.id);
    }
  }

  /** @param {ActivityMessage} message */
  receive({ tab, html }) {
    if (tab !== this.#wantedTab) return;
    const isNewTab = tab !== this.#drawnTab;
    this.#drawnTab = tab;
    this.#redraw.run(() => this.#entries.draw(html), { atOnce: isNewTab });
    // A paused feed takes no new entries, but a call in it that ends says so.
    if (!this.parts.paused.hidden) this.#entries.updateInPlace(html);
    if (isNewTab) this.parts.panel.scrollTop = 0;
  }
}

/** @param {KeyboardEvent} event */
function moveFocus(event) {
  if (!(event.key in ROW_MOVES) || hasModifier(event)) return;
  const item = targetOf(event).closest("li");
  const other = ROW_MOVES[event.key] > 0 ? item?.nextElementSibling : item?.previousElementSibling;
  other?.querySelector("a")?.focus();
  event.preventDefault();
}

/** @param {HTMLElement} list */
function writeTimes(list) {
  for (const time of list.querySelectorAll("time")) {
    time.textContent = format.recentTime(Date.parse(time.dateTime));
  }
}
