// Moves the selection: by row, error, finding, turn, search hit or time.

import { find } from "../../lib/dom.js";
import { NO_FILTERS } from "../view.js";

export class Navigation {
  /** The direction in which to go once the search has a hit, or 0. */
  #awaitedHit = 0;
  /**
   * The id of the row that was opened to show a hit or an error. It closes when the user moves on.
   * @type {string | null}
   */
  #autoOpened = null;
  /**
   * A row whose body is on its way, and is to be brought into view when it comes.
   * @type {{id: string, focus: boolean, open: boolean} | null}
   */
  #pendingReveal = null;

  /** @param {RunPage} page */
  constructor(page) {
    this.page = page;
  }

  get hits() {
    const { layout, search } = this.page;
    return layout.matching.filter((row) => search.hits.has(row.number));
  }

  /** The id of the row that must keep its place while the rows around it load. */
  get anchorId() {
    return this.#pendingReveal?.id ?? null;
  }

  /**
   * Selects a row and shows it, undoing whatever hides it. With `push`, Back undoes the move.
   * @param {Row | undefined} row
   * @param {{open?: boolean, push?: boolean}} [options]
   */
  goTo(row, { open = false, push = true } = {}) {
    if (!row) return;
    const { page } = this;
    this.#awaitedHit = 0;
    for (let outer = row.container; outer; outer = outer.container)
      page.folding.folded.delete(outer.id);
    const { layout } = page;
    const isOnLine = layout.showsFoldedLoop(row) || layout.showsFoldedWork(row);
    const unfolds = (open || !isOnLine) && page.folding.unfold(row);
    const returnTo = push ? this.savedPosition : null;
    if (open) this.#autoOpen(row);
    page.viewport.pinned = null;
    const relayout = unfolds || !page.layout.shows(row);
    const timeline = page.reports.isShown ? page.tabs.toTimeline : {};
    page.change({ event: row.id, ...timeline }, { push, returnTo, relayout });
    if (!page.layout.shows(row)) {
      if (page.time !== null && row.when > page.time) page.replay.leave();
      const runtime = page.view.runtime || row.isIncidental;
      if (!page.layout.shows(row)) page.change({ ...NO_FILTERS, runtime }, { push: false });
    }
    page.viewport.reveal(row);
    this.#pendingReveal = { id: row.id, focus: true, open };
    this.finishReveal();
  }

  /** @param {string | undefined} id */
  openById(id) {
    this.goTo(this.page.model.byId.get(id ?? ""), { open: true });
  }

  /** Where the user is, for Back to return to. */
  get savedPosition() {
    const top = this.page.viewport.topAnchor;
    return top && { top, autoOpened: this.#autoOpened };
  }

  /** @param {SavedPosition} position */
  returnTo({ top, autoOpened }) {
    const { model, viewport } = this.page;
    this.#pendingReveal = null;
    this.#autoOpen(model.byId.get(autoOpened ?? ""));
    viewport.returnTo(top);
  }

  /** Leaves the focus where it is, as on a button that the user may press again. */
  keepFocus() {
    if (this.#pendingReveal) this.#pendingReveal.focus = false;
  }

  /**
   * Brings the body of a row that has just been opened into view.
   * @param {Row} row
   */
  showBody(row) {
    this.#pendingReveal = { id: row.id, focus: true, open: true };
    this.finishReveal();
  }

  /**
   * Stops a row from closing by itself, because the user has opened or closed it.
   * @param {Row} row
   */
  keepOpenState(row) {
    if (this.#autoOpened === row.id) this.#autoOpened = null;
  }

  /** Finishes a `goTo` once the row, and its body, are there. */
  finishReveal() {
    const { viewport, model, htmlCache } = this.page;
    if (!this.#pendingReveal) return;
    const { id, focus, open } = this.#pendingReveal;
    const [item, row] = [viewport.elements.get(id), model.byId.get(id)];
    if (!item || !row) {
      this.#pendingReveal = null;
      return;
    }
    const head = find(item, '.line .head, .loop [aria-expanded="false"], .head[aria-current]');
    if (!head) return;
    if (focus && !document.activeElement?.matches("input, select"))
      head.focus({ preventScroll: true });
    this.#pendingReveal.focus = false;
    if (open && !htmlCache.hasBody(id) && this.page.folding.opened.has(id)) return;
    // Another row's body may yet come in above this one, and must not push it off the screen.
    this.#pendingReveal = htmlCache.awaitsBody ? { id, focus: false, open: false } : null;
    if (!open) return;
    viewport.reveal(row);
    item.querySelector(".body mark")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} direction */
  byRow(direction) {
    const { viewport, layout, selected } = this.page;
    const [first, last] = viewport.onScreen;
    const position = selected && layout.shows(selected) ? layout.positionOf(selected.id) : -1;
    const isInView = position >= Math.max(0, first - 1) && position <= last + 1;
    const next = isInView ? position + direction : direction > 0 ? first : last;
    this.goTo(layout.rows[next], { push: false });
  }

  /** @param {End} end */
  toEnd(end) {
    const { viewport, layout } = this.page;
    this.goTo(end === "start" ? layout.rows[0] : layout.rows.at(-1), { push: false });
    viewport.pin(end);
  }

  /** @param {number} direction */
  toError(direction) {
    const { model, layout, time } = this.page;
    const errors = layout.matching.filter((row) => model.isError(row, time));
    this.#toNext(errors, direction, { open: true }, "No errors");
  }

  /** @param {number} direction */
  toFinding(direction) {
    const { findings, layout } = this.page;
    const { rows } = findings;
    // Opening a row that is in sight would only push its finding away.
    const open = !(layout.foldsWork && nextOf(rows, this.#origin, direction)?.standsOut);
    this.#toNext(rows, direction, { open }, "No findings");
    findings.showSelected();
  }

  /** @param {number} direction */
  toTurn(direction) {
    const turns = this.page.layout.rows.filter((row) => row.isTurn);
    this.#toNext(turns, direction, {}, "No turns");
  }

  /**
   * Goes to the next or previous hit. While hits are still coming, it waits rather than wrap.
   * @param {number} direction
   */
  toHit(direction) {
    const { hits } = this;
    const order = this.#origin;
    /** @param {Row} row */
    const isAhead = (row) => (row.order - order) * direction > 0;
    this.#awaitedHit = this.page.isSearching && !hits.some(isAhead) ? direction : 0;
    if (!this.#awaitedHit) this.#toNext(hits, direction, { open: true }, "No matches");
  }

  forgetAwaitedHit() {
    this.#awaitedHit = 0;
  }

  searchChanged() {
    if (this.#awaitedHit) this.toHit(this.#awaitedHit);
  }

  /**
   * Goes to the row nearest in time; an error within `slackMs` is what the user aimed at.
   * @param {number} time
   * @param {number} slackMs
   */
  toTime(time, slackMs) {
    const { page } = this;
    if (page.time !== null) return page.replay.seek(time);
    const { model, view } = page;
    const since = time - model.start;
    if (since < (view.from ?? 0) || since > (view.to ?? Infinity))
      page.change({ from: null, to: null });
    let best = null;
    let least = Infinity;
    for (const row of page.layout.matching) {
      const isCall = row.kind === "tool_call";
      let distance = Math.abs(row.when - time);
      if (distance <= slackMs && model.isError(row, null)) distance -= 2 * slackMs;
      else if (isCall && row.when <= time && time <= row.runsUntil)
        distance = Math.min(distance, slackMs);
      if (distance >= least) continue;
      best = row;
      least = distance;
    }
    if (best) this.goTo(best);
    else page.redraw();
  }

  /**
   * Collapses the selected work, turn, loop or subagent, or the one around it; or expands it.
   * @param {boolean} folded
   */
  fold(folded) {
    const { page } = this;
    const { selected } = page;
    if (!selected) return;
    const { loop, work } = selected;
    const isWork = work !== null && page.layout.foldsWork;
    if (isWork && !work.isOpen && !folded) return page.folding.setWorkOpen(work, true);
    if (loop && page.layout.showsFoldedLoop(selected) && !folded)
      return page.folding.setLoopFolded(loop, false);
    const isInLog = !page.layout.foldsWork || work?.isOpen;
    const hasRows = selected.children && (isInLog || selected.isTurn);
    const isOwn = hasRows && !(folded && page.folding.folded.has(selected.id));
    const isInOpenLoop = isInLog && page.layout.foldsLoops && loop && !loop.hides(selected);
    if (folded && isInOpenLoop && !isOwn) return page.folding.setLoopFolded(loop, true);
    if (folded && isWork && work.isOpen && !isOwn && !selected.parent)
      return page.folding.setWorkOpen(work, false);
    const row = isOwn || !folded ? selected : selected.container;
    if (!row?.children) return;
    page.folding.setFolded([row], folded);
    this.goTo(row, { push: false });
  }

  /** @param {Row | undefined} row */
  #autoOpen(row) {
    const { opened } = this.page.folding;
    if (this.#autoOpened === row?.id) return;
    if (this.#autoOpened !== null) this.page.folding.closeRow(this.#autoOpened);
    this.#autoOpened = !row || row.isTurn || opened.has(row.id) ? null : row.id;
    if (this.#autoOpened) opened.set(this.#autoOpened, { raw: false });
  }

  /** Where a jump starts: at the selection if it is on the screen, or else at the screen's top. */
  get #origin() {
    const { viewport, layout, selected } = this.page;
    const [first, last] = viewport.onScreen.map((position) => layout.rows[position]?.order ?? 0);
    const isInView = selected && selected.order >= first && selected.order <= last;
    return isInView ? selected.order : first - 0.5;
  }

  /**
   * @param {Row[]} rows
   * @param {number} direction
   * @param {{open?: boolean}} options
   * @param {string} none
   */
  #toNext(rows, direction, options, none) {
    const { page } = this;
    if (rows.length === 0) return page.toast(none);
    const order = this.#origin;
    const row = nextOf(rows, order, direction);
    if ((row.order - order) * direction <= 0 && rows.length > 1) page.toast("Wrapped around");
    this.goTo(row, options);
  }
}

/**
 * Returns the next of `rows` after `order`, or before it if `direction` < 0, wrapping round.
 * @param {Row[]} rows
 * @param {number} order
 * @param {number} direction
 */
function nextOf(rows, order, direction) {
  if (direction > 0) return rows.find((row) => row.order > order) ?? rows[0];
  return rows.findLast((row) => row.order < order) ?? rows[rows.length - 1];
}
