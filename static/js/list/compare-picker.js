// Lets the user pick two runs to compare. The picks survive a search and a change of page.

import { childrenOf, findRequired, setText, targetOf } from "../lib/dom.js";
import { required } from "../lib/required.js";

export class ComparePicker {
  /** @type {Map<string | undefined, string>} The names of the picked runs, by URL-encoded id. */
  #names = new Map();

  #onChange;

  /**
   * @param {ListParts} parts
   * @param {() => void} onChange
   */
  constructor(parts, onChange) {
    this.parts = parts;
    this.#onChange = onChange;
    parts.rows.addEventListener("change", (event) =>
      this.toggle(required(targetOf(event).closest("tr"))),
    );
    parts.unpick.addEventListener("click", () => {
      this.#names.clear();
      this.draw();
      onChange();
    });
  }

  /** The id and name of each picked run. */
  get picks() {
    return [...this.#names];
  }

  set picks(picks) {
    this.#names = new Map(picks);
  }

  /**
   * Picks or unpicks a run. A third pick replaces the second, so A can be compared with several.
   * @param {HTMLElement} row
   */
  toggle(row) {
    if (!this.#names.delete(row.dataset.id)) {
      this.#names.delete([...this.#names.keys()][1]);
      this.#names.set(row.dataset.id, findRequired(row, ".name > :last-child").textContent);
    }
    this.draw();
    this.#onChange();
  }

  draw() {
    const { rows, picked, picks, compare } = this.parts;
    for (const row of childrenOf(rows)) {
      required(row.querySelector("input")).checked = this.#names.has(row.dataset.id);
    }
    const [a, b] = this.#names.keys();
    const [first, second] = this.#names.values();
    picked.hidden = !a;
    compare.hidden = !b;
    if (b) compare.href = `compare?a=${a}&b=${b}`;
    if (a) setText(picks, b ? `A: ${first} · B: ${second}` : `A: ${first} · Pick one more`);
  }
}
