// The list page's table of runs: its rows, sorting, paging and keys.

import {
  childrenOf,
  find,
  findAll,
  hasModifier,
  setAttribute,
  setText,
  showEmptyState,
  targetOf,
} from "../lib/dom.js";
import * as format from "../lib/format.js";
import { required } from "../lib/required.js";
import { containsSelection } from "../lib/selection.js";
import { DeferredRedraw } from "./deferred-redraw.js";
import { PatchedList } from "./patched-list.js";
import { DEFAULT_VIEW, ROW_MOVES } from "./view.js";

const LARGEST_FIRST = ["turns", "tokens", "cost", "errors", "findings"];
const POINTER_REST_MS = 400;

export class RunTable {
  #rows;
  #picker;
  #redraw;
  #onDraw;
  #view = DEFAULT_VIEW;
  #page = 1;

  /**
   * `changeView` gets the changes that the user makes to the view.
   * @param {ListParts & HistoryParts} parts
   * @param {AbortSignal} signal
   * @param {(changes: Partial<ListView>) => void} changeView
   * @param {import("./compare-picker.js").ComparePicker} picker
   * @param {() => void} onDraw
   */
  constructor(parts, signal, changeView, picker, onDraw) {
    const { rows, headings, previous, next } = parts;
    this.parts = parts;
    this.sortButtons = findAll(headings, "[data-sort]");
    this.#rows = new PatchedList(rows);
    this.#picker = picker;
    this.#onDraw = onDraw;
    this.#redraw = new DeferredRedraw(rows, signal, { afterMoveMs: POINTER_REST_MS });
    for (const button of this.sortButtons) {
      button.addEventListener("click", () =>
        changeView(this.#nextOrder(required(button.dataset.sort))),
      );
    }
    previous.addEventListener("click", () => changeView({ page: this.#page - 1 }));
    next.addEventListener("click", () => changeView({ page: this.#page + 1 }));
    rows.addEventListener("click", (event) => {
      const target = targetOf(event);
      const row = target.closest("tr");
      if (row && !target.closest("a, .pick") && !containsSelection(row)) linkOf(row)?.click();
    });
    document.addEventListener("keydown", (event) => this.#onKey(event), { signal });
  }

  /** @param {ListView} view */
  show(view) {
    this.#view = view;
    const order = view.order === "desc" ? "descending" : "ascending";
    for (const button of this.sortButtons) {
      setAttribute(button, "data-order", button.dataset.sort === view.sort ? order : null);
    }
    for (const heading of childrenOf(this.parts.headings)) {
      setAttribute(heading, "aria-sort", find(heading, "[data-order]") && order);
    }
  }

  /** @param {ListMessage} message */
  receive(message) {
    this.#redraw.run(() => this.#draw(message));
  }

  /**
   * Returns the order after a click on a column: one way, then the other, then the default.
   * @param {string} sort
   */
  #nextOrder(sort) {
    const [first, second] = LARGEST_FIRST.includes(sort) ? ["desc", ""] : ["", "desc"];
    if (this.#view.sort !== sort) return { sort, order: first, page: 1 };
    if (this.#view.order === first) return { order: second, page: 1 };
    return { sort: "", order: "", page: 1 };
  }

  /** @param {ListMessage} message */
  #draw({ total, offset, pageSize, html, error, totals, places, isUnknown }) {
    const { table, blank, pages, range, previous, next } = this.parts;
    this.#page = Math.floor(offset / pageSize) + 1;
    this.#rows.draw(html);
    this.#picker.draw();
    table.hidden = total === 0;
    pages.hidden = total <= pageSize;
    previous.disabled = offset === 0;
    next.disabled = offset + pageSize >= total;
    const [first, last] = [offset + 1, Math.min(total, offset + pageSize)].map(format.number);
    setText(range, `${first} to ${last} of ${format.number(total)}`);
    if (error) showEmptyState(blank, "The folder cannot be read", error);
    else if (totals.traces === 0) {
      const hint = "Each will show here as soon as an agent writes to it.";
      showEmptyState(blank, "No traces yet", `${hint}\nLooking in:\n${places.join("\n")}`);
    }
    // The search of the text says what it has found, and why the filters do not apply.
    else if (total > 0 || isUnknown || this.#view.q.trim()) showEmptyState(blank, null);
    else showEmptyState(blank, "No trace matches");
    this.#onDraw();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { query, status, feed, filters, answer } = this.parts;
    const [key, target] = [event.key, targetOf(event)];
    if (hasModifier(event) || event.isComposing || filters.contains(target)) return;
    if (target === query && key !== "ArrowDown" && key !== "Enter") return;
    if (key !== "/" && (target === status || feed.contains(target))) return;
    const rows = childrenOf(this.parts.rows);
    const stops = [...rows, ...findAll(answer, "a")];
    const index = stops.findIndex((stop) => stop.contains(target));
    if (key === "/") query.select();
    else if (target === query) linkOf(stops[0])?.focus();
    else if (key in ROW_MOVES) linkOf(stops[Math.max(0, index + ROW_MOVES[key])])?.focus();
    else if (key === "x" && rows[index]) this.#picker.toggle(rows[index]);
    else return;
    event.preventDefault();
  }
}

/** @param {HTMLElement | undefined} stop A row of the table, or a link among the matches. */
function linkOf(stop) {
  return stop && (find(stop, ".name") ?? stop);
}
