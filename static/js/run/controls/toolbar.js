// The search box, the filters and the switches: they change the view, and show what it is.

import { findAll, findRequired, focusWithoutRing, setAttribute, setText } from "../../lib/dom.js";
import * as format from "../../lib/format.js";
import { Memo } from "../../lib/memo.js";
import { required } from "../../lib/required.js";
import { toolLabel } from "../../lib/tool-name.js";
import { fieldNamed, isFiltered } from "../view.js";

const TYPING_PAUSE_MS = 150;
// The most options in a filter, to keep the page small. The URL can still name any session.
const MAX_OPTIONS = 500;

/** @type {WeakMap<HTMLElement, string>} */
const listed = new WeakMap();

export class Toolbar {
  /** @type {number | undefined} */
  #typing;
  /** @type {Memo<void>} */
  #fitted = new Memo();

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
    const { root, parts } = page;
    this.toggles = findAll(root, "[data-toggle]");
    this.filters = [...root.querySelectorAll("select")].filter((select) => select.dataset.filter);
    for (const button of this.toggles) {
      const name = fieldOf(button);
      button.addEventListener("click", () => page.change({ [name]: !page.view[name] }));
    }
    this.tabs = findAll(root, "[data-tab]");
    for (const button of this.tabs) {
      button.addEventListener("click", () => page.tabs.show(required(button.dataset.tab)));
    }
    for (const select of this.filters) {
      select.addEventListener("change", () => page.change({ [fieldOf(select)]: select.value }));
    }
    parts.query.addEventListener("input", () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.#search(), TYPING_PAUSE_MS);
    });
    parts.query.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.stopPropagation();
      if (page.search.state === "stopped" || page.search.state === "failed")
        page.search.start(page.view.q);
      this.#search();
      focusWithoutRing(parts.scroller);
      if (page.isDrawn && page.view.q) page.navigation.toHit(event.shiftKey ? -1 : 1);
    });
    this.#fit();
  }

  close() {
    clearTimeout(this.#typing);
  }

  clearSearch() {
    clearTimeout(this.#typing);
    this.#typing = undefined;
    this.page.change({ q: "", only: false }, { relayout: true });
  }

  draw() {
    const { model, view, parts, root } = this.page;
    const tools = [...model.tools].sort().map((tool) => [tool, toolLabel(tool)]);
    setOptions(findRequired(root, '[data-filter="tool"]'), "All tools", tools, view.tool);
    const numbers = [...model.sessions.keys()].slice(-MAX_OPTIONS);
    const sessions = numbers.map((number) => [String(number), model.sessionLabel(number)]);
    const sessionFilter = findRequired(root, '[data-filter="session"]');
    setOptions(sessionFilter, "All sessions", sessions, view.session);
    sessionFilter.hidden = sessions.length < 2 && !view.session;
    for (const button of this.tabs) {
      setAttribute(button, "aria-pressed", button.dataset.tab === this.page.tabs.current);
    }
    for (const button of this.toggles) setAttribute(button, "aria-pressed", view[fieldOf(button)]);
    for (const select of this.filters) {
      const value = String(view[fieldOf(select)]);
      if (select.value !== value) select.value = value;
    }
    const folds = root.querySelector('[data-command="foldAll"]');
    setText(folds, this.page.folding.hasFoldedTurns ? "Expand turns" : "Collapse turns");
    if (this.#typing === undefined && parts.query.value !== view.q) parts.query.value = view.q;
    this.drawHits();
    this.#drawNarrowing();
    this.#fitted.get([innerWidth, tools.length, sessionFilter.hidden], () => this.#fit());
  }

  /** Tucks away as little as keeps the toolbar to one line: nothing, the switches, or all options. */
  #fit() {
    const { toolbar, optionsButton, panelsButton } = this.page.parts;
    const [[first], help] = [this.tabs, findRequired(toolbar, '[data-command="help"]')];
    /** @param {HTMLElement} button */
    const hasWrapped = (button) =>
      button.getBoundingClientRect().top >= first.getBoundingClientRect().bottom;
    for (const tucked of ["nothing", "switches", "options"]) {
      toolbar.dataset.tucked = tucked;
      setText(optionsButton, tucked === "switches" ? "More" : "Filters");
      if (![panelsButton, help].some(hasWrapped)) return;
    }
  }

  #search() {
    const { page } = this;
    clearTimeout(this.#typing);
    this.#typing = undefined;
    const q = page.parts.query.value;
    // The first letters of a search are one step in the history, and the rest amend it.
    if (q !== page.view.q) page.change({ q }, { push: !page.view.q });
  }

  drawHits() {
    const { search, parts, view, selected, navigation, isSearching } = this.page;
    parts.found.hidden = !view.q;
    parts.stop.hidden = !isSearching;
    const hits = view.q ? navigation.hits : [];
    const ordinal = selected ? hits.indexOf(selected) + 1 : 0;
    const count = ordinal
      ? `${format.number(ordinal)} of ${format.number(hits.length)}`
      : format.plural(hits.length, "match", "matches");
    const hidden = search.hits.size - hits.length;
    const state = isSearching ? "searching" : search.state;
    setText(
      parts.hits,
      format.join(
        count,
        hidden > 0 && `${format.number(hidden)} hidden`,
        state !== "done" && state,
      ),
    );
  }

  #drawNarrowing() {
    const { model, view, parts, layout } = this.page;
    parts.narrowed.hidden = !isFiltered(view);
    if (parts.narrowed.hidden) return;
    /** @param {number} since */
    const label = (since) => model.timeLabel(model.start + since, view.elapsed);
    const events = layout.matching.filter((row) => !row.isTurn);
    const text = format.join(
      `Showing ${format.plural(events.length, "event")}`,
      view.from !== null && `from ${label(view.from)}`,
      view.to !== null && `until ${label(view.to)}`,
      view.file && `changes to ${view.file}`,
    );
    setText(parts.narrowedTo, text);
  }
}

/**
 * Returns the field of the view that a switch or a filter changes.
 * @param {HTMLElement} element
 */
function fieldOf({ dataset }) {
  return required(fieldNamed(dataset.toggle ?? dataset.filter));
}

/**
 * Fills a filter's options. `chosen` is listed even if the run lacks it, so that the filter shows.
 * @param {HTMLElement} select
 * @param {string} all
 * @param {string[][]} known
 * @param {string} chosen
 */
function setOptions(select, all, known, chosen) {
  const options = [["", all], ...known.slice(0, MAX_OPTIONS)];
  if (!options.some(([value]) => value === chosen)) options.push([chosen, chosen]);
  const key = JSON.stringify(options);
  if (listed.get(select) === key) return;
  listed.set(select, key);
  select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
}
