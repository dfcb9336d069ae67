// One trace's page. It holds the reader's state, and redraws the parts when anything changes.

import { find, focusQuietly, partsOf, setText } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { Memo } from "../lib/memo.js";
import { holdsSelection } from "../lib/selection.js";
import { handleCommands } from "./controls/commands.js";
import { Navigation } from "./controls/navigation.js";
import { Replay } from "./controls/replay.js";
import { Toolbar } from "./controls/toolbar.js";
import { Fragments } from "./data/html-cache.js";
import { Model } from "./data/model.js";
import { Search } from "./data/search.js";
import { Totals } from "./data/totals.js";
import { Live } from "./live-updates.js";
import { Findings } from "./summary/findings.js";
import { drawHeader } from "./summary/header.js";
import { Panels } from "./summary/panels.js";
import { Strip } from "./summary/strip.js";
import { drawRow, fitNames } from "./timeline/draw-row.js";
import { drawBlank } from "./timeline/empty-state.js";
import { Layout } from "./timeline/layout.js";
import { Loops } from "./timeline/loops.js";
import { handleRowClicks } from "./timeline/row-actions.js";
import { PositionBar } from "./timeline/scrollbar.js";
import { SlidingWindow } from "./timeline/virtual-list.js";
import { addressOf, differOnlyInSelection, isFiltered } from "./view.js";

const TOAST_MS = 1800;
const CLOCK_MS = 1000;
// While data pours in, drawing takes at most one part in this many of the time.
const DRAWING_SHARE = 4;

export class TracePage {
  model = new Model();
  missing = false;
  /** Until the first rows have come and been drawn, the layout and totals are empty. */
  isDrawn = false;
  /** Whether the reader has yet to press, click or scroll. */
  isUntouched = true;
  /**
   * How each opened row is shown, by id.
   * @type {Map<string, BodyForm>}
   */
  opened = new Map();
  /**
   * The ids of collapsed turns and subagents.
   * @type {Set<string>}
   */
  folded = new Set();
  #closed = new AbortController();
  #unsettled = false;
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
    /** @type {TraceParts & Partial<ServedParts & ExportedParts>} */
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
      foldsLoops: false,
    });
    this.fragments = new Fragments(source, () => this.#fragmentsArrived());
    this.window = new SlidingWindow(parts.scroller, parts.items, {
      draw: (row, element) => drawRow(this, row, element),
      moved: () => this.#moved(),
    });
    this.search = new Search(source, () => this.redrawSoon());
    this.live = new Live(this);
    this.findings = new Findings(this);
    this.loops = new Loops(this);
    this.navigation = new Navigation(this);
    this.replay = new Replay(this);
    this.toolbar = new Toolbar(this);
    this.strip = new Strip(this, parts.strip);
    this.positionBar = new PositionBar(this, parts.position);
    this.panels = new Panels(this);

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
    if (view.newest) this.window.pinned = "start";
    focusQuietly(parts.scroller);
    source.open((message) => this.live.receive(message));
  }

  close() {
    this.#closed.abort();
    Object.values(this.#timers).forEach(clearTimeout);
    this.replay.pause();
    this.search.stop();
    for (const part of [this.source, this.fragments, this.toolbar, this.window]) part.close();
  }

  /** The moment of the replay, or null. */
  get time() {
    return this.replay.time;
  }

  get selected() {
    return this.model.byId.get(this.view.event);
  }

  /** Whether more hits may come: the search is under way, or the trace is still being read. */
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
   * Changes the view and the address. A `step` is one that Back undoes, returning to `place`.
   * The row with the id `hold`, or else the selected one, keeps its place on the screen.
   * @param {Partial<View>} changes
   * @param {{step?: boolean, hold?: string | null, relayout?: boolean, place?: Place | null}} [options]
   */
  change(changes, { step = true, hold = null, relayout = false, place = null } = {}) {
    const before = this.view;
    this.view = { ...before, ...changes };
    this.#writeAddress(step, place);
    this.#seeking = false;
    if (relayout || this.#unsettled || !differOnlyInSelection(before, this.view)) {
      this.#apply(before, hold);
    } else {
      this.window.show(this.layout, hold);
      this.toolbar.drawHits();
      this.findings.markSelected();
    }
  }

  /**
   * Takes a view from the address, as after Back, and returns to where the reader was in it.
   * @param {View} view
   */
  restore(view) {
    const before = this.view;
    const place = this.isDrawn ? history.state?.place : null;
    this.view = view;
    this.#seeking = view.event !== "" && !place;
    if (before.event && !view.event) this.window.pinned = "start";
    if (this.#seeking && this.isDrawn && !this.#unsettled && differOnlyInSelection(before, view)) {
      this.#seek();
    } else {
      this.#apply(before, null);
    }
    if (place) this.navigation.returnTo(place);
  }

  /**
   * @param {Row} row
   * @param {Partial<BodyForm> | null} how
   */
  setOpen(row, how) {
    if (how) this.opened.set(row.id, { raw: false, ...how });
    else this.opened.delete(row.id);
    if (!how) this.fragments.forgetBody(row.id);
    this.navigation.keep(row);
    this.window.pinned = null;
    this.window.show(this.layout, row.id);
    // Closing a long body from its foot would leave the reader far below the row.
    if (!this.window.isOnScreen(row)) this.window.reveal(row);
  }

  /**
   * @param {Row[]} rows
   * @param {boolean} folded
   */
  setFolded(rows, folded) {
    for (const { id } of rows) this.folded[folded ? "add" : "delete"](id);
    this.window.pinned = null;
    this.redraw(rows.length === 1 ? rows[0].id : null);
  }

  /**
   * The loop's heading is selected, and keeps its place if it is on the screen.
   * @param {Loop} loop
   * @param {boolean} folded
   */
  setLoopFolded(loop, folded) {
    const [lead] = [...this.layout.leads].find(([, each]) => each === loop) ?? [];
    if (!lead) return;
    this.change({ event: lead.id }, { step: false, hold: lead.id });
    loop.setFolded(folded);
    this.window.pinned = null;
    this.redraw(lead.id);
    if (!this.window.isOnScreen(lead)) this.window.reveal(lead);
    const item = this.window.elements.get(lead.id);
    if (item) find(item, ".head")?.focus({ preventScroll: true });
  }

  followEnd() {
    this.window.pinned = this.live.end;
    this.redraw();
  }

  /** @param {string} text */
  toast(text) {
    setText(this.parts.toast, text);
    clearTimeout(this.#timers.toast);
    this.#timers.toast = setTimeout(() => setText(this.parts.toast, ""), TOAST_MS);
  }

  /**
   * Does what the reader asked for, or tells them why it could not.
   * @param {() => void | Promise<void>} action
   */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      this.toast(`That did not work: ${format.reason(error)}`);
    }
  }

  modelChanged() {
    this.#unsettled = true;
    this.redrawSoon();
  }

  redrawSoon() {
    if (this.#closed.signal.aborted) return;
    this.#timers.redraw ??= setTimeout(() => this.redraw(), this.#nextDrawAt - performance.now());
  }

  /** @param {string | null} [hold] */
  redraw(hold = null) {
    const started = performance.now();
    clearTimeout(this.#timers.redraw);
    delete this.#timers.redraw;
    if (this.model.about) this.#draw(this.model.about, hold);
    drawBlank(this);
    const now = performance.now();
    this.#nextDrawAt = now + (DRAWING_SHARE - 1) * (now - started);
  }

  /**
   * @param {boolean} step
   * @param {Place | null} place
   */
  #writeAddress(step, place) {
    const address = addressOf(this.view);
    if (address === location.hash) return;
    if (step) history.replaceState({ place: place ?? this.navigation.place }, "");
    history[step ? "pushState" : "replaceState"](null, "", address);
  }

  /**
   * @param {View} before
   * @param {string | null} hold
   */
  #apply(before, hold) {
    const { view, window, selected } = this;
    if (view.q !== before.q) {
      this.navigation.forgetAwaitedHit();
      this.search.start(view.q);
    }
    const isSeen = selected && window.isOnScreen(selected);
    // Clearing a filter must not fold away the row that the reader is on.
    if (isSeen && !this.layout.foldsLoops) this.loops.reveal(selected);
    if (view.newest !== before.newest) window.pinned = isSeen ? null : "start";
    this.redraw(hold ?? (isSeen ? selected.id : null));
  }

  /**
   * @param {About} about
   * @param {string | null} hold
   */
  #draw(about, hold) {
    const { model, view, folded, time } = this;
    if (this.#unsettled) model.settle();
    this.#unsettled = false;
    this.loops.update();
    this.findings.draw();
    const foldsLoops = this.loops.anyKnown && time === null && !isFiltered(view);
    this.layout = new Layout(model, view, { folded, hits: this.search.hits, time, foldsLoops });
    this.totals = this.#totals.of([about, time], () => new Totals(model, time));
    this.isDrawn = true;
    drawHeader(this, about);
    fitNames(this);
    this.toolbar.draw();
    this.replay.draw();
    this.window.show(this.layout, hold);
    this.strip.draw();
    this.positionBar.draw();
    this.panels.draw();
    if (this.#seeking) this.#seek();
    this.navigation.searchChanged();
  }

  /** Shows the event that the address names, once it has been read and the filters let it by. */
  #seek() {
    const { selected, model } = this;
    const passes = selected && (this.layout.shows(selected) || this.layout.passes(selected));
    if (passes) this.navigation.goTo(selected, { open: true, step: false });
    else if (model.about?.loaded && this.search.state !== "searching") {
      this.#seeking = false;
      this.window.show();
      this.toast(
        selected
          ? "The filters hide the selected event"
          : `This trace has no event ${this.view.event}`,
      );
    }
  }

  /** A row keeps its old HTML while text in it is selected, and catches up afterwards. */
  #textSelected() {
    const had = this.#hasSelection;
    this.#hasSelection = holdsSelection(this.parts.items);
    if (had && !this.#hasSelection) this.window.show();
  }

  #fragmentsArrived() {
    this.window.show(this.layout, this.navigation.heldId);
    this.panels.drawSlowest();
    this.navigation.arrived();
  }

  #moved() {
    const [first, last] = this.window.onScreen;
    this.strip.showSeen(this.window.rows.slice(first, last + 1));
    this.positionBar.showSeen(first, last);
    this.live.drawPill();
  }

  /** Running calls show how long they have taken so far. */
  #tick() {
    if (this.model.about?.stats.status === "running" && !this.missing) this.window.show();
  }
}
