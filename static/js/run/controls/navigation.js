// Moving the selection: by row, error, finding, turn, search hit or time.

import { find } from "../../lib/dom.js";
import { NO_FILTERS } from "../view.js";

export class Navigation {
  /** A direction in which to go once the search has a hit. */
  #awaitedHit = 0;
  /**
   * The row that was opened to show a hit or an error, and closes when the reader moves on.
   * @type {string | null}
   */
  #passing = null;
  /**
   * A row whose body is on its way, and is to be brought into view when it comes.
   * @type {{id: string, focus: boolean, open: boolean} | null}
   */
  #arriving = null;

  /** @param {TracePage} page */
  constructor(page) {
    this.page = page;
  }

  get hits() {
    const { layout, search } = this.page;
    return layout.matching.filter((row) => search.hits.has(row.number));
  }

  /** The row that must keep its place while the rows around it load. */
  get heldId() {
    return this.#arriving?.id ?? null;
  }

  /**
   * Selects a row and shows it, undoing whatever hides it. A `step` is one that Back undoes.
   * @param {Row | undefined} row
   * @param {{open?: boolean, step?: boolean, focus?: boolean}} [options]
   */
  goTo(row, { open = false, step = true, focus = true } = {}) {
    if (!row) return;
    const { page } = this;
    this.#awaitedHit = 0;
    for (let outer = row.container; outer; outer = outer.container) page.folded.delete(outer.id);
    const opensLoop = (open || !page.layout.standsForLoop(row)) && page.loops.reveal(row);
    const place = step ? this.place : null;
    if (open) this.#openInPassing(row);
    page.window.pinned = null;
    page.change({ event: row.id }, { step, place, relayout: opensLoop || !page.layout.shows(row) });
    if (!page.layout.shows(row)) {
      if (page.time !== null && row.when > page.time) page.replay.leave();
      const runtime = page.view.runtime || row.kind === "runtime";
      if (!page.layout.shows(row)) page.change({ ...NO_FILTERS, runtime }, { step: false });
    }
    page.window.reveal(row);
    this.#arriving = { id: row.id, focus, open };
    this.arrived();
  }

  /** @param {string | undefined} id */
  openById(id) {
    this.goTo(this.page.model.byId.get(id ?? ""), { open: true });
  }

  /** Where the reader is, for Back to return to. */
  get place() {
    const top = this.page.window.place;
    return top && { top, passing: this.#passing };
  }

  /** @param {Place} place */
  returnTo({ top, passing }) {
    const { model, window } = this.page;
    this.#arriving = null;
    this.#openInPassing(model.byId.get(passing ?? ""));
    window.returnTo(top);
  }

  /** Leaves the focus where it is, as on a button that the reader may press again. */
  leaveFocus() {
    if (this.#arriving) this.#arriving.focus = false;
  }

  /**
   * Brings the body of a row that has just been opened into view.
   * @param {Row} row
   */
  showBody(row) {
    this.#arriving = { id: row.id, focus: true, open: true };
    this.arrived();
  }

  /**
   * The reader has opened or closed this row themselves, so it stays as they left it.
   * @param {Row} row
   */
  keep(row) {
    if (this.#passing === row.id) this.#passing = null;
  }

  /** Finishes a `goTo` once the row, and its body, are there. */
  arrived() {
    const { window, model, fragments } = this.page;
    if (!this.#arriving) return;
    const { id, focus, open } = this.#arriving;
    const [item, row] = [window.elements.get(id), model.byId.get(id)];
    if (!item || !row) {
      this.#arriving = null;
      return;
    }
    const head = find(item, '.line .head, .loop [aria-expanded="false"]');
    if (!head) return;
    if (focus && !document.activeElement?.matches("input, select"))
      head.focus({ preventScroll: true });
    this.#arriving.focus = false;
    if (open && !fragments.hasBody(id) && this.page.opened.has(id)) return;
    // Another row's body may yet come in above this one, and must not push it off the screen.
    this.#arriving = fragments.awaitsBody ? { id, focus: false, open: false } : null;
    if (!open) return;
    window.reveal(row);
    item.querySelector(".body mark")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} direction */
  byRow(direction) {
    const { window, layout, selected } = this.page;
    const [first, last] = window.onScreen;
    const position = selected && layout.shows(selected) ? layout.positionOf(selected.id) : -1;
    const isInView = position >= Math.max(0, first - 1) && position <= last + 1;
    const next = isInView ? position + direction : direction > 0 ? first : last;
    this.goTo(layout.rows[next], { step: false });
  }

  /** @param {End} end */
  toEnd(end) {
    const { window, layout } = this.page;
    this.goTo(end === "start" ? layout.rows[0] : layout.rows.at(-1), { step: false });
    window.pin(end);
  }

  /** @param {number} direction */
  toError(direction) {
    const { model, layout, time } = this.page;
    const errors = layout.matching.filter((row) => model.wentWrong(row, time));
    this.#toNext(errors, direction, { open: true }, "No errors");
  }

  /** @param {number} direction */
  toFinding(direction) {
    const { findings } = this.page;
    this.#toNext(findings.rows, direction, { open: true }, "No findings");
    findings.showSelected();
  }

  /** @param {number} direction */
  toTurn(direction) {
    const turns = this.page.layout.rows.filter((row) => row.isTurn);
    this.#toNext(turns, direction, {}, "No turns");
  }

  /**
   * While hits are still coming, it waits for one in that direction rather than wrap round.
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
   * Goes to the row nearest in time; an error within `slackMs` is what the reader aimed at.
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
      if (distance <= slackMs && model.wentWrong(row, null)) distance -= 2 * slackMs;
      else if (isCall && row.when <= time && time <= row.settled)
        distance = Math.min(distance, slackMs);
      if (distance >= least) continue;
      best = row;
      least = distance;
    }
    if (best) this.goTo(best);
    else page.redraw();
  }

  /**
   * Collapses the selected turn, loop or subagent, or the one around it; or expands it.
   * @param {boolean} folded
   */
  fold(folded) {
    const { page } = this;
    const { selected } = page;
    if (!selected) return;
    const { loop } = selected;
    if (loop && page.layout.standsForLoop(selected) && !folded)
      return page.setLoopFolded(loop, false);
    const isOwn = selected.items && !(folded && page.folded.has(selected.id));
    const isInOpenLoop = page.layout.foldsLoops && loop && !loop.hides(selected);
    if (folded && isInOpenLoop && !isOwn) return page.setLoopFolded(loop, true);
    const row = isOwn || !folded ? selected : selected.container;
    if (!row?.items) return;
    page.setFolded([row], folded);
    this.goTo(row, { step: false });
  }

  /** @param {Row | undefined} row */
  #openInPassing(row) {
    const { opened, fragments } = this.page;
    if (this.#passing === row?.id) return;
    if (this.#passing !== null) {
      opened.delete(this.#passing);
      fragments.forgetBody(this.#passing);
    }
    this.#passing = !row || row.isTurn || opened.has(row.id) ? null : row.id;
    if (this.#passing) opened.set(this.#passing, { raw: false });
  }

  /** Counts from the selection while it is on the screen, and else from the top of the screen. */
  get #origin() {
    const { window, layout, selected } = this.page;
    const [first, last] = window.onScreen.map((position) => layout.rows[position]?.order ?? 0);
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
 * The next of `rows` after `order`, or with a negative direction before it, wrapping round.
 * @param {Row[]} rows
 * @param {number} order
 * @param {number} direction
 */
function nextOf(rows, order, direction) {
  if (direction > 0) return rows.find((row) => row.order > order) ?? rows[0];
  return rows.findLast((row) => row.order < order) ?? rows[rows.length - 1];
}
