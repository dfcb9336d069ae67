// The front page's table: its rows, its order, its pages and its keys.

import { holdsSelection, setAttribute, setText, showBlank } from "./dom.js";
import * as format from "./format.js";
import { Hold } from "./hold.js";
import { PatchedList } from "./patching.js";
import { Picks } from "./picks.js";

const MOVES = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const LARGEST_FIRST = ["turns", "tokens", "errors"];
const AIMING_MS = 400;

export class TraceTable {
  #rows;
  #picks;
  #hold;
  #view;
  #page = 1;

  /** `choose` gets the changes that the reader makes to the view. */
  constructor(parts, signal, choose) {
    const { rows, headings, previous, next } = parts;
    this.parts = parts;
    this.sortButtons = [...headings.querySelectorAll("[data-sort]")];
    this.#rows = new PatchedList(rows);
    this.#picks = new Picks(parts);
    this.#hold = new Hold(rows, signal, { afterMoveMs: AIMING_MS });
    for (const button of this.sortButtons) {
      button.addEventListener("click", () => choose(this.#nextOrder(button.dataset.sort)));
    }
    previous.addEventListener("click", () => choose({ page: this.#page - 1 }));
    next.addEventListener("click", () => choose({ page: this.#page + 1 }));
    rows.addEventListener("click", ({ target }) => {
      const row = target.closest("tr");
      if (row && !target.closest("a, .pick") && !holdsSelection(row)) linkOf(row).click();
    });
    document.addEventListener("keydown", (event) => this.#onKey(event), { signal });
  }

  show(view) {
    this.#view = view;
    for (const button of this.sortButtons) {
      const order = view.order === "desc" ? "descending" : "ascending";
      setAttribute(button.parentNode, "aria-sort", button.dataset.sort === view.sort ? order : null);
    }
  }

  receive(message) {
    this.#hold.run(() => this.#draw(message));
  }

  /** A column is sorted one way, then the other, and then the order is the usual one again. */
  #nextOrder(sort) {
    const [first, second] = LARGEST_FIRST.includes(sort) ? ["desc", ""] : ["", "desc"];
    if (this.#view.sort !== sort) return { sort, order: first, page: 1 };
    if (this.#view.order === first) return { order: second, page: 1 };
    return { sort: "", order: "", page: 1 };
  }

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

  #onKey(event) {
    const { query, status, feed } = this.parts;
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (target === query && key !== "ArrowDown" && key !== "Enter") return;
    if (key !== "/" && (target === status || feed.contains(target))) return;
    const rows = [...this.parts.rows.children];
    const place = rows.indexOf(target.closest?.("tr"));
    if (key === "/") query.select();
    else if (target === query) linkOf(rows[0])?.focus();
    else if (key in MOVES) linkOf(rows[Math.max(0, place + MOVES[key])])?.focus();
    else if (key === "x" && place >= 0) this.#picks.toggle(rows[place]);
    else return;
    event.preventDefault();
  }
}

function linkOf(row) {
  return row?.querySelector(".title a");
}
