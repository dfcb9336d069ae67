// Everything that a key or a toolbar button can do. templates/help.html lists the keys.

import { focusQuietly, setAttribute } from "./dom.js";
import { act } from "./row-actions.js";
import { isFiltered, NO_FILTERS } from "./view.js";

function actOnSelected(page, action) {
  const { selected, layout, navigation } = page;
  if (!selected || !layout.shows(selected)) return;
  if (!page.window.isOnScreen(selected)) page.window.reveal(selected);
  if (layout.standsForLoop(selected)) return act(page, selected, "loop");
  act(page, selected, action);
  if (page.opened.has(selected.id)) navigation.showBody(selected);
}

function narrowAtSelected(page, edge) {
  if (page.selected) page.change({ [edge]: Math.max(0, page.selected.when - page.model.start) });
}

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
  newest: (page) => page.followEnd(),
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
    page.setFolded(
      page.model.top.filter((row) => row.isTurn),
      !page.hasFoldedTurns,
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
    if (isTyping) focusQuietly(page.parts.scroller);
    if (page.isSearching) COMMANDS.stopSearch(page);
    else if (page.parts.query.value) page.toolbar.clearSearch();
    else if (isTyping) return;
    else if (page.time !== null) page.replay.leave();
    else if (isFiltered(page.view)) page.change(NO_FILTERS);
  },
};

const KEYS = {
  j: "nextRow",
  k: "previousRow",
  ArrowDown: "nextRow",
  ArrowUp: "previousRow",
  ArrowLeft: "collapse",
  ArrowRight: "expand",
  Enter: "open",
  " ": "open",
  c: "foldAll",
  r: "raw",
  e: "nextError",
  E: "previousError",
  f: "nextFinding",
  F: "previousFinding",
  t: "nextTurn",
  T: "previousTurn",
  g: "first",
  G: "last",
  Home: "first",
  End: "last",
  "/": "search",
  n: "nextHit",
  N: "previousHit",
  "[": "narrowFrom",
  "]": "narrowTo",
  p: "playOrPause",
  ".": "stepForward",
  ",": "stepBack",
  Escape: "escape",
  "?": "help",
};

// The slider's own step is a millisecond.
const SCRUB_KEYS = { ArrowLeft: "stepBack", ArrowRight: "stepForward" };

function commandFor({ key, target, ctrlKey, metaKey, altKey }, { parts }) {
  if (ctrlKey || metaKey || altKey) return null;
  if (parts.help.open) return key === "?" ? "help" : null;
  if (parts.exportDialog?.open) return null;
  if (key === "Escape") return KEYS[key];
  if (target === parts.query) return null;
  if (target === parts.scrub && key in SCRUB_KEYS) return SCRUB_KEYS[key];
  if (key.length > 1 && target.closest("select, input, aside")) return null;
  if (key === "Enter" && target.closest("button, a, summary")) return null;
  if (key === " " && !target.matches(".head")) return null;
  return target.matches("select") ? null : KEYS[key];
}

export function handleCommands(page, signal) {
  const run = (command) => page.layout && COMMANDS[command](page);
  page.root.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("[data-command]");
    if (!button) return;
    run(button.dataset.command);
    if (!button.checkVisibility()) {
      if ([button, document.body].includes(document.activeElement))
        focusQuietly(page.parts.scroller);
    } else if (detail === 0) {
      // It was pressed with a key, and may be pressed again.
      page.navigation.leaveFocus();
      button.focus();
    }
  });
  const onKey = (event) => {
    // An opened loop's heading shares its item with a row, which the keys would otherwise open.
    if (["Enter", " "].includes(event.key) && event.target.matches(".loop .head")) {
      event.preventDefault();
      return event.target.click();
    }
    const command = commandFor(event, page);
    if (!command) return;
    event.preventDefault();
    run(command);
  };
  document.addEventListener("keydown", onKey, { signal });
}
