// The front page's feed of all traces' latest events, and its tabs.

import { childrenOf, isModified, setAttribute, targetOf } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { present } from "../lib/required.js";
import { holdsSelection } from "../lib/selection.js";
import { Hold } from "./deferred-redraw.js";
import { PatchedList } from "./patched-list.js";
import { ROW_MOVES } from "./view.js";

/** @type {Record<string, number>} */
const TAB_MOVES = { ArrowRight: 1, ArrowLeft: -1 };
const AIMING_MS = 2000;

export class ActivityFeed {
  #entries;
  #hold;
  #wantedTab = "";
  #drawnTab = "";

  /**
   * `choose` gets the changes that the reader makes to the view.
   * @param {ListParts} parts
   * @param {AbortSignal} signal
   * @param {(changes: Partial<ListView>) => void} choose
   */
  constructor(parts, signal, choose) {
    const { tabs, entries, paused } = parts;
    this.parts = parts;
    this.tabs = childrenOf(tabs);
    this.#entries = new PatchedList(entries, writeTimes);
    this.#hold = new Hold(entries, signal, {
      afterMoveMs: AIMING_MS,
      isInUse: () => holdsSelection(entries) || entries.querySelector(":focus-visible") !== null,
      report: (isHeld) => (paused.hidden = !isHeld),
    });
    for (const [place, tab] of this.tabs.entries()) {
      tab.addEventListener("click", () => choose({ tab: present(tab.dataset.tab) }));
      tab.addEventListener("keydown", (event) => {
        if (!(event.key in TAB_MOVES) || isModified(event)) return;
        const other = present(this.tabs.at((place + TAB_MOVES[event.key]) % this.tabs.length));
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
    this.#hold.run(() => this.#entries.draw(html), { atOnce: isNewTab });
    if (isNewTab) this.parts.panel.scrollTop = 0;
  }
}

/** @param {KeyboardEvent} event */
function moveFocus(event) {
  if (!(event.key in ROW_MOVES) || isModified(event)) return;
  const item = targetOf(event).closest("li");
  const other = ROW_MOVES[event.key] > 0 ? item?.nextElementSibling : item?.previousElementSibling;
  other?.querySelector("a")?.focus();
  event.preventDefault();
}

/** @param {HTMLElement} list */
function writeTimes(list) {
  const today = new Date().toDateString();
  for (const time of list.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    const write = date.toDateString() === today ? format.clock : format.dayAndClock;
    time.textContent = write(date.getTime());
  }
}
