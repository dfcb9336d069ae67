// The front page's table: its rows, its order, its pages and its keys.

import {
  childrenOf,
  find,
  findAll,
  isModified,
  setAttribute,
  setText,
  showBlank,
  targetOf,
} from "../lib/dom.js";
import * as format from "../lib/format.js";
import { present } from "../lib/required.js";
import { holdsSelection } from "../lib/selection.js";
import { Picks } from "./compare-picker.js";
import { Hold } from "./deferred-redraw.js";
import { PatchedList } from "./patched-list.js";
import { DEFAULTS, ROW_MOVES } from "./view.js";

const LARGEST_FIRST = ["turns", "tokens", "errors"];
const AIMING_MS = 400;

export class TraceTable {
  #rows;
  #picks;
  #hold;
  #view = DEFAULTS;
  #page = 1;

  /**
   * `choose` gets the changes that the reader makes to the view.
   * @param {ListParts} parts
   * @param {AbortSignal} signal
   * @param {(changes: Partial<ListView>) => void} choose
   */
  constructor(parts, signal, choose) {
    const { rows, headings, previous, next } = parts;
    this.parts = parts;
    this.sortButtons = findAll(headings, "[data-sort]");
    this.#rows = new PatchedList(rows);
    this.#picks = new Picks(parts);
    this.#hold = new Hold(rows, signal, { afterMoveMs: AIMING_MS });
    for (const button of this.sortButtons) {
      button.addEventListener("click", () => choose(this.#nextOrder(present(button.dataset.sort))));
    }
    previous.addEventListener("click", () => choose({ page: this.#page - 1 }));
    next.addEventListener("click", () => choose({ page: this.#page + 1 }));
    rows.addEventListener("click", (event) => {
      const target = targetOf(event);
      const row = target.closest("tr");
      if (row && !target.closest("a, .pick") && !holdsSelection(row)) linkOf(row)?.click();
    });
    document.addEventListener("keydown", (event) => this.#onKey(event), { signal });
  }

  /** @param {ListView} view */
  show(view) {
    this.#view = view;
    for (const button of this.sortButtons) {
      const order = view.order === "desc" ? "descending" : "ascending";
      setAttribute(
        button.parentElement,
        "aria-sort",
        button.dataset.sort === view.sort ? order : null,
      );
    }
  }

  /** @param {ListMessage} message */
  receive(message) {
    this.#hold.run(() => this.#draw(message));
  }

  /**
   * A column is sorted one way, then the other, and then the order is the usual one again.
   * @param {string} sort
   */
  #nextOrder(sort) {
    const [first, second] = LARGEST_FIRST.includes(sort) ? ["desc", ""] : ["", "desc"];
    if (this.#view.sort !== sort) return { sort, order: first, page: 1 };
    if (this.#view.order === first) return { order: second, page: 1 };
    return { sort: "", order: "", page: 1 };
  }

  /** @param {ListMessage} message */
  #draw({ total, offset, pageSize, html, error, totals }) {
    const { table, blank, pages, range, previous, next } = this.parts;
    this.#page = Math.floor(offset / pageSize) + 1;
    this.#rows.draw(html);
    this.#picks.draw();
    table.hidden = total === 0;
    pages.hidden = total <= pageSize;
    previous.disabled = offset === 0;
    next.disabled = offset + pageSize >= total;
    const [first, last] = [offset + 1, Math.min(total, offset + pageSize)].map(format.number);
    setText(range, `${first} to ${last} of ${format.number(total)}`);
    if (error) showBlank(blank, "The folder cannot be read", error);
    else if (total > 0) showBlank(blank, null);
    else if (totals.traces > 0) showBlank(blank, "No trace matches");
    else showBlank(blank, "No traces yet", "Each will show here as soon as an agent writes to it.");
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { query, status, feed } = this.parts;
    const [key, target] = [event.key, targetOf(event)];
    if (isModified(event) || event.isComposing) return;
    if (target === query && key !== "ArrowDown" && key !== "Enter") return;
    if (key !== "/" && (target === status || feed.contains(target))) return;
    const rows = childrenOf(this.parts.rows);
    const place = rows.findIndex((row) => row.contains(target));
    if (key === "/") query.select();
    else if (target === query) linkOf(rows[0])?.focus();
    else if (key in ROW_MOVES) linkOf(rows[Math.max(0, place + ROW_MOVES[key])])?.focus();
    else if (key === "x" && place >= 0) this.#picks.toggle(rows[place]);
    else return;
    event.preventDefault();
  }
}

/** @param {HTMLElement | undefined} row */
function linkOf(row) {
  return row && find(row, ".title a");
}
