// The page of one run. It holds the parts, and redraws them when anything changes.

import { focusWithoutRing, partsOf } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { Memo } from "../lib/memo.js";
import { containsSelection } from "../lib/selection.js";
import { showToast } from "../lib/toast.js";
import { handleCommands } from "./controls/commands.js";
import { Navigation } from "./controls/navigation.js";
import { Replay } from "./controls/replay.js";
import { Tabs } from "./controls/tabs.js";
import { Toolbar } from "./controls/toolbar.js";
import { ViewChanges } from "./controls/view-changes.js";
import { Conversation } from "./conversation/conversation.js";
import { HtmlCache } from "./data/html-cache.js";
import { RunModel } from "./data/model.js";
import { Search } from "./data/search.js";
import { Totals } from "./data/totals.js";
import { LiveUpdates } from "./live-updates.js";
import { Reports } from "./reports.js";
import { Findings } from "./summary/findings.js";
import { drawHeader } from "./summary/header.js";
import { Panels } from "./summary/panels.js";
import { Strip } from "./summary/strip.js";
import { drawRow, fitNameColumn } from "./timeline/draw-row.js";
import { drawEmptyState } from "./timeline/empty-state.js";
import { Folding } from "./timeline/folding.js";
import { Layout } from "./timeline/layout.js";
import { Loops } from "./timeline/loops.js";
import { PlacedFindings } from "./timeline/placed-findings.js";
import { handleRowClicks } from "./timeline/row-actions.js";
import { Scrollbar } from "./timeline/scrollbar.js";
import { Viewport } from "./timeline/viewport.js";
import { isFiltered } from "./view.js";

const CLOCK_MS = 1000;
// While data streams in, drawing takes at most 1 / DRAWING_SHARE of the time.
const DRAWING_SHARE = 4;

export class RunPage {
  model = new RunModel();
  /** Whether the run's file has been deleted, or never existed. */
  missing = false;
  /** Whether the first rows have been drawn. Until then the layout and totals are empty. */
  isDrawn = false;
  /** Whether the user has yet to press, click or scroll. */
  isUntouched = true;
  /** Whether the model has changed since it was last drawn. */
  isBehind = false;
  #closed = new AbortController();
  #viewChanges;
  /** @type {Memo<Totals>} */
  #totals = new Memo();
  /** @type {{clock?: number, redraw?: number}} */
  #timers = {};
  #nextDrawAt = 0;
  #hasSelection = false;

  /**
   * @param {HTMLElement} root
   * @param {Source} source
   * @param {View} view
   */
  constructor(root, source, view) {
    /** @type {RunParts & Partial<ServedParts & ExportedParts>} */
    const parts = partsOf(root);
    this.root = root;
    this.source = source;
    this.view = view;
    this.parts = parts;
    this.#viewChanges = new ViewChanges(this);
    this.folding = new Folding(this);
    this.totals = new Totals(this.model, null);
    this.layout = new Layout(this.model, view, {
      folded: this.folding.folded,
      hits: new Set(),
      time: null,
    });
    this.htmlCache = new HtmlCache(source, () => this.#htmlArrived());
    this.viewport = new Viewport(parts.scroller, parts.items, {
      draw: (row, element) => drawRow(this, row, element),
      onMove: () => this.#onMove(),
    });
    this.search = new Search(source, () => this.redrawSoon());
    this.live = new LiveUpdates(this);
    this.findings = new Findings(this);
    this.placedFindings = new PlacedFindings(this);
    this.loops = new Loops(this);
    this.conversation = new Conversation(this);
    this.tabs = new Tabs(this);
    this.navigation = new Navigation(this);
    this.replay = new Replay(this);
    this.toolbar = new Toolbar(this);
    this.strip = new Strip(this, parts.strip);
    this.scrollbar = new Scrollbar(this, parts.scrollbar);
    this.panels = new Panels(this, this.#closed.signal);
    this.reports = new Reports(this);

    const { signal } = this.#closed;
    handleCommands(this, signal);
    handleRowClicks(this, parts.items);
    for (const type of ["keydown", "pointerdown", "wheel"]) {
      addEventListener(type, () => (this.isUntouched = false), { signal, passive: true });
    }
    const redraw = () => this.redrawSoon();
    addEventListener("resize", redraw, { signal });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw, { signal });
    document.addEventListener("selectionchange", () => this.#textSelected(), { signal });
    this.#timers.clock = setInterval(() => this.#tick(), CLOCK_MS);
    if (view.newest) this.viewport.pinned = "start";
    focusWithoutRing(parts.scroller);
    source.open((message) => this.live.receive(message));
  }

  close() {
    this.#closed.abort();
    Object.values(this.#timers).forEach(clearTimeout);
    this.replay.pause();
    this.search.stop();
    this.reports.close();
    for (const part of [this.source, this.htmlCache, this.toolbar, this.viewport]) part.close();
  }

  /** The moment of the replay, or null. */
  get time() {
    return this.replay.time;
  }

  /** The present, which in an export is when that was made. */
  get now() {
    return Math.max(this.model.end, this.model.about?.takenAt ?? Date.now());
  }

  get selected() {
    return this.model.byId.get(this.view.event);
  }

  /** Whether more hits may come: the search is under way, or the run is still being read. */
  get isSearching() {
    const { state, text } = this.search;
    return state === "searching" || (state === "done" && text !== "" && !this.model.about?.loaded);
  }

  /** Whether a filter leaves out rows between those that are shown. */
  get hidesRows() {
    return isFiltered({ ...this.view, from: null, to: null, session: "" });
  }

  /**
   * Changes the view and the URL.
   * @param {Partial<View>} changes
   * @param {import("./controls/view-changes.js").ChangeOptions} [options]
   */
  change(changes, options) {
    this.#viewChanges.change(changes, options);
  }

  /**
   * Takes a view from the address, as after Back, and returns to where the user was in it.
   * @param {View} view
   */
  restore(view) {
    this.#viewChanges.restore(view);
  }

  followEnd() {
    this.viewport.pinned = this.live.end;
    this.redraw();
  }

  /** @param {string} text */
  toast(text) {
    showToast(this.parts.toast, text);
  }

  /**
   * Does what the user asked for, or tells them why it could not.
   * @param {() => void | Promise<void>} action
   */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      this.toast(`That did not work: ${format.errorMessage(error)}`);
    }
  }

  modelChanged() {
    this.isBehind = true;
    this.redrawSoon();
  }

  redrawSoon() {
    if (this.#closed.signal.aborted) return;
    this.#timers.redraw ??= setTimeout(() => this.redraw(), this.#nextDrawAt - performance.now());
  }

  /** @param {string | null} [anchor] */
  redraw(anchor = null) {
    const started = performance.now();
    clearTimeout(this.#timers.redraw);
    delete this.#timers.redraw;
    if (this.model.about) this.#draw(this.model.about, anchor);
    drawEmptyState(this);
    const now = performance.now();
    this.#nextDrawAt = now + (DRAWING_SHARE - 1) * (now - started);
  }

  /**
   * @param {About} about
   * @param {string | null} anchor
   */
  #draw(about, anchor) {
    const { model, view, time } = this;
    const { folded } = this.folding;
    if (this.isBehind) model.recompute();
    this.isBehind = false;
    const isConversation = this.#updateConversation(about);
    this.placedFindings.update();
    this.loops.update();
    this.findings.draw();
    const foldsLoops = this.loops.anyKnown && time === null && !isFiltered(view);
    const [{ hits }, findings] = [this.search, this.placedFindings.spans];
    const options = { folded, hits, time, foldsLoops, isConversation, findings };
    this.layout = new Layout(model, view, options);
    this.parts.items.classList.toggle("conversation", isConversation);
    this.parts.items.classList.toggle("folds-work", this.layout.foldsWork);
    this.totals = this.#totals.get([about, time], () => new Totals(model, time));
    this.isDrawn = true;
    drawHeader(this, about);
    fitNameColumn(this);
    this.toolbar.draw();
    this.viewport.show(this.layout, anchor);
    this.strip.draw();
    this.replay.draw();
    this.scrollbar.draw();
    this.panels.draw();
    this.reports.draw();
    this.#viewChanges.seek();
    this.navigation.searchChanged();
  }

  /**
   * Settles whether the timeline is a conversation, and if so brings that up to date.
   * @param {About} about
   */
  #updateConversation(about) {
    const { tabs, conversation, selected, layout, view } = this;
    tabs.update(about);
    if (tabs.timeline !== "conversation") return false;
    conversation.update();
    // A large run can turn out to have several turns only after a link's event has been shown.
    if (selected && !layout.isConversation && !view.tab) conversation.reveal(selected);
    return true;
  }

  /** Redraws the rows once a selection ends: a row keeps its old HTML while text is selected. */
  #textSelected() {
    const had = this.#hasSelection;
    this.#hasSelection = containsSelection(this.parts.items);
    if (had && !this.#hasSelection) this.viewport.show();
  }

  #htmlArrived() {
    this.viewport.show(this.layout, this.navigation.anchorId);
    this.panels.drawEventLists();
    this.navigation.finishReveal();
  }

  #onMove() {
    const [first, last] = this.viewport.onScreen;
    this.strip.showVisible(this.viewport.rows.slice(first, last + 1));
    this.scrollbar.showVisible(first, last);
    this.live.drawPill();
    if (this.placedFindings.areDue) this.redrawSoon();
  }

  /** Updates how long the running calls have taken so far. */
  #tick() {
    if (this.model.about?.stats.status === "running" && !this.missing) this.viewport.show();
  }
}
