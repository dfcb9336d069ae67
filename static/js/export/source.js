// Reads a run's data from the exported page that holds it.

import { fold } from "../lib/find-text.js";
import { bodyHtml } from "./body.js";

/** @implements {Source} */
export class ExportSource {
  #index;
  #blocks;
  #unpackPart;

  /**
   * @param {ExportIndex} index
   * @param {import("./blocks.js").Blocks} blocks
   * @param {UnpackBlock} unpackPart
   */
  constructor(index, blocks, unpackPart) {
    this.issueId = index.about.stats.issueId;
    this.#index = index;
    this.#blocks = blocks;
    this.#unpackPart = unpackPart;
  }

  /** @param {(message: RunMessage) => void} receive */
  open(receive) {
    const { rows, samples, about, diagnosis } = this.#index;
    queueMicrotask(() => {
      receive({ type: "rows", reset: true, rows, samples, about });
      receive({ type: "diagnosis", ...diagnosis });
    });
  }

  close() {}

  /** @param {number[]} numbers */
  async rows(numbers) {
    const entries = await Promise.all(numbers.map((row) => this.#blocks.entry(row)));
    return entries.map((entry) => entry.rowHtml);
  }

  /**
   * @param {number} row
   * @param {BodyOptions} options
   */
  async body(row, options) {
    /** @param {string} section */
    const textOf = (section) => this.text(row, section);
    return bodyHtml(await this.#blocks.entry(row), options, textOf, this.#index.budgets);
  }

  /**
   * @param {number} row
   * @param {string} section
   */
  async text(row, section) {
    const entry = await this.#blocks.entry(row);
    if (section === "raw") return this.#blocks.read(entry.spans);
    return this.#blocks.text(entry, entry.sections[section]);
  }

  /**
   * @param {string} name
   * @param {string} part
   * @returns {Promise<string>}
   */
  async report(name, part) {
    const number = this.#index.blockOfPart[`${name}/${part}`];
    if (number === undefined) throw new Error("this export has no such part");
    return new TextDecoder().decode(await this.#unpackPart(number));
  }

  /**
   * @param {string} q
   * @param {number} from
   * @param {AbortSignal} signal
   */
  async *search(q, from, signal) {
    const wanted = fold(q);
    for (const number of this.#blocks.ends.keys()) {
      signal.throwIfAborted();
      const hits = [];
      for (const entry of (await this.#blocks.entries(number)).values()) {
        if (entry.row >= from && (await this.#matches(entry, wanted))) hits.push(entry.row);
      }
      yield { hits };
    }
  }

  /**
   * @param {Entry} entry
   * @param {string} wanted
   */
  async #matches(entry, wanted) {
    for (const textIndex of entry.searched) {
      if (fold(await this.#blocks.text(entry, textIndex)).includes(wanted)) return true;
    }
    return false;
  }
}
