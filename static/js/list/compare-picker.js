// The two traces picked for comparing. They outlast a search and a change of page.

import { childrenOf, need, setText, targetOf } from "../lib/dom.js";
import { present } from "../lib/required.js";

export class Picks {
  /**
   * Their names, by encoded id.
   * @type {Map<string | undefined, string>}
   */
  #names = new Map();

  /** @param {ListParts} parts */
  constructor(parts) {
    this.parts = parts;
    parts.rows.addEventListener("change", (event) =>
      this.toggle(present(targetOf(event).closest("tr"))),
    );
    parts.unpick.addEventListener("click", () => {
      this.#names.clear();
      this.draw();
    });
  }

  /**
   * A third pick takes the place of the second, so one run can be held against several.
   * @param {HTMLElement} row
   */
  toggle(row) {
    if (!this.#names.delete(row.dataset.id)) {
      this.#names.delete([...this.#names.keys()][1]);
      this.#names.set(row.dataset.id, need(row, "a").textContent);
    }
    this.draw();
  }

  draw() {
    const { rows, picked, picks, compare } = this.parts;
    for (const row of childrenOf(rows)) {
      present(row.querySelector("input")).checked = this.#names.has(row.dataset.id);
    }
    const [a, b] = this.#names.keys();
    const [first, second] = this.#names.values();
    picked.hidden = !a;
    compare.hidden = !b;
    if (b) compare.href = `compare?a=${a}&b=${b}`;
    if (a) setText(picks, b ? `A: ${first} · B: ${second}` : `A: ${first} · Pick one more`);
  }
}
