// The traces of a folder, newest first, a page at a time.

import { partsOf, setChildren, setText, showBlank } from "./dom.js";
import * as format from "./format.js";
import { Connection } from "./socket.js";

const MOVES = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

function queryInAddress() {
  return new URLSearchParams(location.hash.split("?")[1]).get("q") ?? "";
}

/** A link that carries an access token comes here for its cookie, on its way to a comparison. */
function goOnToComparison() {
  if (location.hash.startsWith("#/compare?")) location.replace(location.hash.slice(2));
}

export class ListPage {
  #offset = 0;
  #pageSize = 0;
  #closed = new AbortController();
  /** Each row's element, by id. */
  #rows = new Map();
  /** The names of the traces picked for comparing, by encoded id. They outlast a change of page. */
  #picks = new Map();

  constructor(root) {
    goOnToComparison();
    document.title = "traceviz";
    this.parts = partsOf(root);
    const { query, newer, older, rows, unpick } = this.parts;
    query.value = queryInAddress();
    this.connection = new Connection(
      () => ({ type: "list", query: query.value, offset: this.#offset }),
      (message) => this.#draw(message),
    );
    query.addEventListener("input", () => {
      const address = query.value ? `#/?${new URLSearchParams({ q: query.value })}` : "#/";
      history.replaceState(null, "", address);
      this.#turnTo(0);
    });
    document.addEventListener("keydown", (event) => this.#onKey(event), {
      signal: this.#closed.signal,
    });
    newer.addEventListener("click", () => this.#turnTo(this.#offset - this.#pageSize));
    older.addEventListener("click", () => this.#turnTo(this.#offset + this.#pageSize));
    rows.addEventListener("change", ({ target }) => this.#togglePick(target.closest("tr")));
    unpick.addEventListener("click", () => {
      this.#picks.clear();
      this.#drawPicks();
    });
  }

  close() {
    this.#closed.abort();
    this.connection.close();
  }

  restore() {
    goOnToComparison();
    this.parts.query.value = queryInAddress();
    this.#turnTo(0);
  }

  #onKey(event) {
    const { query, rows } = this.parts;
    const { key, target } = event;
    const links = [...rows.querySelectorAll("a")];
    const row = target.closest?.("tr");
    const place = links.indexOf(row?.querySelector("a"));
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (target === query && key !== "ArrowDown" && key !== "Enter") return;
    if (key === "/") query.select();
    else if (target === query) links[0]?.focus();
    else if (key in MOVES) links[Math.max(0, place + MOVES[key])]?.focus();
    else if (key === "x" && place >= 0) this.#togglePick(row);
    else return;
    event.preventDefault();
  }

  /** A third pick takes the place of the second, so one run can be held against several. */
  #togglePick(row) {
    if (!this.#picks.delete(row.dataset.id)) {
      this.#picks.delete([...this.#picks.keys()][1]);
      this.#picks.set(row.dataset.id, row.querySelector("a").textContent);
    }
    this.#drawPicks();
  }

  #drawPicks() {
    const { picked, picks, compare } = this.parts;
    for (const [id, row] of this.#rows) row.querySelector("input").checked = this.#picks.has(id);
    const [a, b] = this.#picks.keys();
    const [first, second] = this.#picks.values();
    picked.hidden = !a;
    compare.hidden = !b;
    if (b) compare.href = `compare?a=${a}&b=${b}`;
    if (a) setText(picks, b ? `A: ${first} · B: ${second}` : `A: ${first} · Pick one more`);
  }

  #turnTo(offset) {
    this.#offset = Math.max(0, offset);
    this.connection.ask();
  }

  #draw({ total, offset, pageSize, html, error }) {
    const { table, blank, pages, range, newer, older, query } = this.parts;
    this.#pageSize = pageSize;
    if (offset > 0 && offset >= total) return this.#turnTo(0);
    this.#drawRows(html);
    this.#drawPicks();
    table.hidden = total === 0;
    pages.hidden = total <= pageSize;
    newer.disabled = offset === 0;
    older.disabled = offset + pageSize >= total;
    setText(
      range,
      `${offset + 1} to ${Math.min(total, offset + pageSize)} of ${format.number(total)}`,
    );
    if (error) showBlank(blank, "The folder cannot be read", error);
    else if (total > 0) showBlank(blank, null);
    else if (query.value) showBlank(blank, "No trace matches");
    else showBlank(blank, "No traces yet", "Each will show here as soon as an agent writes to it.");
  }

  /** Only the cells that have changed are replaced, so a link keeps its focus and its click. */
  #drawRows(html) {
    const fresh = document.createElement("tbody");
    fresh.innerHTML = html;
    for (const time of fresh.querySelectorAll("time")) {
      time.textContent = format.dateAndTime(Number(time.dataset.ms));
    }
    const rows = new Map();
    for (const row of [...fresh.children]) {
      const kept = this.#rows.get(row.dataset.id) ?? row;
      [...row.children].forEach((cell, index) => {
        if (!cell.isEqualNode(kept.children[index])) kept.children[index].replaceWith(cell);
      });
      rows.set(row.dataset.id, kept);
    }
    this.#rows = rows;
    setChildren(this.parts.rows, [...rows.values()]);
  }
}
