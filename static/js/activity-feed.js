// The front page's feed of all traces' latest events, and its tabs.

import { holdsSelection, setAttribute } from "./dom.js";
import * as format from "./format.js";
import { Hold } from "./hold.js";
import { PatchedList } from "./patching.js";

const TAB_MOVES = { ArrowRight: 1, ArrowLeft: -1 };
const ROW_MOVES = { j: "next", ArrowDown: "next", k: "previous", ArrowUp: "previous" };
const AIMING_MS = 2000;

export class ActivityFeed {
  #entries;
  #hold;
  #wantedTab;
  #drawnTab;

  /** `choose` gets the changes that the reader makes to the view. */
  constructor(parts, signal, choose) {
    const { tabs, entries, paused } = parts;
    this.parts = parts;
    this.tabs = [...tabs.children];
    this.#entries = new PatchedList(entries, writeTimes);
    this.#hold = new Hold(entries, signal, {
      afterMoveMs: AIMING_MS,
      isInUse: () => holdsSelection(entries) || entries.querySelector(":focus-visible") !== null,
      report: (isHeld) => (paused.hidden = !isHeld),
    });
    for (const [place, tab] of this.tabs.entries()) {
      tab.addEventListener("click", () => choose({ tab: tab.dataset.tab }));
      tab.addEventListener("keydown", ({ key, altKey, metaKey }) => {
        if (!(key in TAB_MOVES) || altKey || metaKey) return;
        const other = this.tabs.at((place + TAB_MOVES[key]) % this.tabs.length);
        other.focus();
        other.click();
      });
    }
    entries.addEventListener("keydown", moveFocus);
  }

  show(view) {
    this.#wantedTab = view.tab;
    for (const tab of this.tabs) {
      const isChosen = tab.dataset.tab === view.tab;
      setAttribute(tab, "aria-selected", isChosen);
      tab.tabIndex = isChosen ? 0 : -1;
      if (isChosen) setAttribute(this.parts.panel, "aria-labelledby", tab.id);
    }
  }

  receive({ tab, html }) {
    if (tab !== this.#wantedTab) return;
    const isNewTab = tab !== this.#drawnTab;
    this.#drawnTab = tab;
    this.#hold.run(() => this.#entries.draw(html), { atOnce: isNewTab });
    if (isNewTab) this.parts.panel.scrollTop = 0;
  }
}

function moveFocus(event) {
  if (!(event.key in ROW_MOVES) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.target.closest("li")[`${ROW_MOVES[event.key]}ElementSibling`]?.querySelector("a").focus();
  event.preventDefault();
}

function writeTimes(list) {
  const today = new Date().toDateString();
  for (const time of list.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    time.textContent = (date.toDateString() === today ? format.clock : format.dayAndClock)(date);
  }
}
