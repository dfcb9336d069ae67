// The page of one run. It holds the user's state, and redraws its parts when anything changes.

import { find, focusWithoutRing, partsOf, setText } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { Memo } from "../lib/memo.js";
import { containsSelection } from "../lib/selection.js";
import { handleCommands } from "./controls/commands.js";
import { Navigation } from "./controls/navigation.js";
import { Replay } from "./controls/replay.js";
import { Tabs } from "./controls/tabs.js";
import { Toolbar } from "./controls/toolbar.js";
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
import { Layout } from "./timeline/layout.js";
import { Loops } from "./timeline/loops.js";
import { PlacedFindings } from "./timeline/placed-findings.js";
import { handleRowClicks } from "./timeline/row-actions.js";
import { Scrollbar } from "./timeline/scrollbar.js";
import { Viewport } from "./timeline/viewport.js";
import { addressOf, differOnlyInSelection, isFiltered } from "./view.js";

const TOAST_MS = 1800;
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
  /** @type {Map<string, BodyForm>} How each opened row is shown, by id. */
  opened = new Map();
  /** @type {Set<string>} The ids of collapsed turns and subagents. */
  folded = new Set();
  #closed = new AbortController();
  #needsRecompute = false;
  /** Whether the address names an event that is yet to be shown. */
  #seeking = false;
  /** @type {Memo<Totals>} */
  #totals = new Memo();
  /** @type {{clock?: number, toast?: number, redraw?: number}} */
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
    this.totals = new Totals(this.model, null);
    this.layout = new Layout(this.model, view, {
      folded: this.folded,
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
    this.panels = new Panels(this);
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
    this.#seeking = view.event !== "";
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

  get hasFoldedTurns() {
    return [...this.folded].some((id) => this.model.byId.get(id)?.isTurn);
  }

  /** Whether a filter leaves out rows between those that are shown. */
  get hidesRows() {
    return isFiltered({ ...this.view, from: null, to: null, session: "" });
  }

  /**
   * Changes the view and the URL. With `push`, Back undoes the change and goes to `returnTo`.
   * The row with the id `anchor`, or else the selected one, keeps its place on the screen.
   * @param {Partial<View>} changes
   * @param {{push?: boolean, anchor?: string | null, relayout?: boolean,
   *   returnTo?: SavedPosition | null}} [options]
   */
  change(changes, { push = true, anchor = null, relayout = false, returnTo = null } = {}) {
    const before = this.view;
    this.view = { ...before, ...changes };
    this.#writeAddress(push, returnTo);
    this.#seeking = false;
    if (relayout || this.#needsRecompute || !differOnlyInSelection(before, this.view)) {
      this.#apply(before, anchor);
    } else {
      this.viewport.show(this.layout, anchor);
      this.toolbar.drawHits();
      this.findings.markSelected();
    }
  }

  /**
   * Takes a view from the address, as after Back, and returns to where the user was in it.
   * @param {View} view
   */
  restore(view) {
    const before = this.view;
    const returnTo = this.isDrawn ? history.state?.returnTo : null;
    this.view = view;
    this.#seeking = view.event !== "" && !returnTo;
    if (before.event && !view.event) this.viewport.pinned = "start";
    const isCurrent = this.isDrawn && !this.#needsRecompute;
    if (this.#seeking && isCurrent && differOnlyInSelection(before, view)) this.#seek();
    else this.#apply(before, null);
    if (returnTo) this.navigation.returnTo(returnTo);
  }

  /**
   * @param {Row} row
   * @param {Partial<BodyForm> | null} how
   */
  setOpen(row, how) {
    if (how) this.opened.set(row.id, { raw: false, ...how });
    else this.closeRow(row.id);
    this.navigation.keepOpenState(row);
    this.viewport.pinned = null;
    this.viewport.show(this.layout, row.id);
    // Closing a long body from its foot would leave the user far below the row.
    if (!this.viewport.isOnScreen(row)) this.viewport.reveal(row);
  }

  /** @param {string} id */
  closeRow(id) {
    const row = this.model.byId.get(id);
    this.opened.delete(id);
    if (!(row && this.layout.showsWhole(row))) this.htmlCache.forgetBody(id);
  }

  /**
   * Opens the work and the loops that hide a row, and says whether there were any.
   * @param {Row} row
   */
  unfold(row) {
    if (this.layout.foldsWork && row.standsOut && !row.work?.isOpen) return false;
    const opensWork = this.layout.isConversation && this.conversation.reveal(row);
    return this.loops.reveal(row) || opensWork;
  }

  /**
   * @param {Row[]} rows
   * @param {boolean} folded
   */
  setFolded(rows, folded) {
    for (const { id } of rows) this.folded[folded ? "add" : "delete"](id);
    this.viewport.pinned = null;
    this.redraw(rows.length === 1 ? rows[0].id : null);
  }

  /**
   * Folds or opens a loop. Its heading is selected, and keeps its place if it is on the screen.
   * @param {Loop} loop
   * @param {boolean} folded
   */
  setLoopFolded(loop, folded) {
    const heads = [...this.layout.loopHeads].flatMap(([row, each]) => (each === loop ? row : []));
    // In a conversation it has a heading in each stretch of work that it runs through.
    const head = heads.find((row) => row.work === this.selected?.work) ?? heads[0];
    this.#refold(head, ".loop .head", () => loop.setFolded(folded));
  }

  /**
   * Opens or folds a stretch of work, whose line is treated as a loop's heading is.
   * @param {Work} work
   * @param {boolean} isOpen
   */
  setWorkOpen(work, isOpen) {
    const [head] = [...this.layout.workHeads].find(([, each]) => each === work) ?? [];
    this.#refold(head, ".work-line .head", () => this.conversation.setOpen(work, isOpen));
  }

  followEnd() {
    this.viewport.pinned = this.live.end;
    this.redraw();
  }

  /** @param {string} text */
  toast(text) {
    setText(this.parts.toast, text);
    clearTimeout(this.#timers.toast);
    this.#timers.toast = setTimeout(() => setText(this.parts.toast, ""), TOAST_MS);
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
    this.#needsRecompute = true;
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
   * @param {Row | undefined} head The row that carries the heading.
   * @param {string} heading The selector of that heading.
   * @param {() => void} change
   */
  #refold(head, heading, change) {
    if (!head) return;
    this.change({ event: head.id }, { push: false, anchor: head.id });
    change();
    this.viewport.pinned = null;
    this.placedFindings.release();
    this.redraw(head.id);
    if (!this.viewport.isOnScreen(head)) this.viewport.reveal(head);
    const item = this.viewport.elements.get(head.id);
    if (item) find(item, heading)?.focus({ preventScroll: true });
  }

  /**
   * @param {boolean} push
   * @param {SavedPosition | null} returnTo
   */
  #writeAddress(push, returnTo) {
    const address = addressOf(this.view);
    if (address === location.hash) return;
    if (push) history.replaceState({ returnTo: returnTo ?? this.navigation.savedPosition }, "");
    history[push ? "pushState" : "replaceState"](null, "", address);
  }

  /**
   * @param {View} before
   * @param {string | null} anchor
   */
  #apply(before, anchor) {
    const { view, viewport, selected } = this;
    if (view.q !== before.q) {
      this.navigation.forgetAwaitedHit();
      this.search.start(view.q);
    }
    const isSeen = selected && viewport.isOnScreen(selected);
    // Clearing a filter must not fold away the row that the user is on.
    if (isSeen && !this.layout.foldsLoops) this.loops.reveal(selected);
    if (isSeen && isFiltered(before) && this.layout.isConversation) this.unfold(selected);
    this.placedFindings.release();
    if (view.newest !== before.newest) viewport.pinned = isSeen ? null : "start";
    this.redraw(anchor ?? (isSeen ? selected.id : null));
  }

  /**
   * @param {About} about
   * @param {string | null} anchor
   */
  #draw(about, anchor) {
    const { model, view, folded, time } = this;
    if (this.#needsRecompute) model.recompute();
    this.#needsRecompute = false;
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
    if (this.#seeking) this.#seek();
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

  /** Shows the event that the address names, once it has been read and passes the filters. */
  #seek() {
    const { selected, model } = this;
    if (this.reports.isShown) return;
    const passes = selected && (this.layout.shows(selected) || this.layout.passes(selected));
    if (passes) this.navigation.goTo(selected, { open: true, push: false });
    else if (model.about?.loaded && this.search.state !== "searching") {
      this.#seeking = false;
      this.viewport.show();
      this.toast(
        selected
          ? "The filters hide the selected event"
          : `This trace has no event ${this.view.event}`,
      );
    }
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
