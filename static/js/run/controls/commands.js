// The commands that keys and toolbar buttons run.

import { closest, focusWithoutRing, setAttribute, targetOf } from "../../lib/dom.js";
import { runRowAction } from "../timeline/row-actions.js";
import { isFiltered, NO_FILTERS } from "../view.js";
import { commandFor } from "./keys.js";

const SCROLL_STEP_PX = 48;

/**
 * @param {RunPage} page
 * @param {string} action
 */
function actOnSelected(page, action) {
  const { selected, layout, navigation } = page;
  if (!selected || !layout.shows(selected)) return;
  if (!page.viewport.isOnScreen(selected)) page.viewport.reveal(selected);
  if (layout.showsFoldedWork(selected)) return runRowAction(page, selected, "work");
  if (layout.showsFoldedLoop(selected)) return runRowAction(page, selected, "loop");
  runRowAction(page, selected, action);
  if (page.folding.opened.has(selected.id)) navigation.showBody(selected);
}

/**
 * @param {RunPage} page
 * @param {"from" | "to"} edge
 */
function narrowAtSelected(page, edge) {
  if (page.selected) page.change({ [edge]: Math.max(0, page.selected.when - page.model.start) });
}

/** @typedef {keyof typeof COMMANDS} Command */

/** @satisfies {Record<string, (page: RunPage) => void>} */
const COMMANDS = {
  nextRow: ({ navigation }) => navigation.byRow(1),
  previousRow: ({ navigation }) => navigation.byRow(-1),
  nextError: ({ navigation }) => navigation.toError(1),
  previousError: ({ navigation }) => navigation.toError(-1),
  nextFinding: ({ navigation }) => navigation.toFinding(1),
  previousFinding: ({ navigation }) => navigation.toFinding(-1),
  nextTurn: ({ navigation }) => navigation.toTurn(1),
  previousTurn: ({ navigation }) => navigation.toTurn(-1),
  nextHit: ({ navigation }) => navigation.toHit(1),
  previousHit: ({ navigation }) => navigation.toHit(-1),
  first: ({ navigation }) => navigation.toEnd("start"),
  last: ({ navigation }) => navigation.toEnd("end"),
  collapse: ({ navigation }) => navigation.fold(true),
  expand: ({ navigation }) => navigation.fold(false),
  newest: ({ live }) => live.showUnseen(),
  log: ({ tabs }) => tabs.toggle("log"),
  changes: ({ tabs }) => tabs.toggle("changes"),
  context: ({ tabs }) => tabs.toggle("context"),
  scrollDown: ({ parts }) => parts.report.scrollBy(0, SCROLL_STEP_PX),
  scrollUp: ({ parts }) => parts.report.scrollBy(0, -SCROLL_STEP_PX),
  scrollToStart: ({ parts }) => parts.report.scrollTo(0, 0),
  scrollToEnd: ({ parts }) => parts.report.scrollTo(0, parts.report.scrollHeight),
  clearFilters: (page) => page.change(NO_FILTERS),
  playOrPause: ({ replay }) => replay.playOrPause(),
  stepForward: ({ replay }) => replay.step(1),
  stepBack: ({ replay }) => replay.step(-1),
  toggleReplay: ({ replay }) => (replay.time === null ? replay.enter() : replay.leave()),
  search: ({ parts }) => parts.query.select(),
  help: ({ parts: { help } }) => (help.open ? help.close() : help.showModal()),
  open: (page) => actOnSelected(page, page.selected?.isTurn ? "fold" : "open"),
  raw: (page) => actOnSelected(page, "raw"),
  narrowFrom: (page) => narrowAtSelected(page, "from"),
  narrowTo: (page) => narrowAtSelected(page, "to"),

  foldAll(page) {
    page.folding.setFolded(
      page.model.topRows.filter((row) => row.isTurn),
      !page.folding.hasFoldedTurns,
    );
  },

  stopSearch(page) {
    page.search.stop();
    page.redraw();
  },

  togglePanels(page) {
    page.panels.setShown(!page.panels.shown);
    page.redraw();
  },

  toggleOptions({ parts }) {
    setAttribute(parts.optionsButton, "aria-expanded", parts.options.classList.toggle("shown"));
  },

  escape(page) {
    const isTyping = document.activeElement === page.parts.query;
    if (isTyping) focusWithoutRing(page.parts.scroller);
    if (page.isSearching) COMMANDS.stopSearch(page);
    else if (page.parts.query.value) page.toolbar.clearSearch();
    else if (isTyping) return;
    else if (page.reports.isShown) page.change(page.tabs.toTimeline);
    else if (page.time !== null) page.replay.leave();
    else if (isFiltered(page.view)) page.change(NO_FILTERS);
  },
};

/**
 * @param {RunPage} page
 * @param {AbortSignal} signal
 */
export function handleCommands(page, signal) {
  /** @param {Command} command */
  const run = (command) => page.isDrawn && COMMANDS[command](page);
  page.root.addEventListener("click", (event) => {
    const button = closest(targetOf(event), "[data-command]");
    if (!button) return;
    run(/** @type {Command} */ (button.dataset.command));
    if (!button.checkVisibility()) {
      const focused = document.activeElement;
      if (focused === button || focused === document.body) focusWithoutRing(page.parts.scroller);
    } else if (event.detail === 0) {
      // It was pressed with a key, and may be pressed again.
      page.navigation.keepFocus();
      button.focus();
    }
  });
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    // The heading of a loop or of work shares its item with a row, which would otherwise open.
    if (
      ["Enter", " "].includes(event.key) &&
      targetOf(event).matches(".loop .head, .work-line .head")
    ) {
      event.preventDefault();
      return targetOf(event).click();
    }
    const command = commandFor(event, page);
    if (!command) return;
    event.preventDefault();
    run(command);
  };
  document.addEventListener("keydown", onKey, { signal });
}
