// Reads an export's compressed blocks on demand. traceviz/export/page/blocks.py writes them.

import { required } from "../lib/required.js";
import { cached, concat } from "./packing.js";

const SEPARATOR = 0x1e;
const MAX_CACHED_BLOCKS = 24;
const decoder = new TextDecoder();

/**
 * @typedef {object} Block
 * @property {Uint8Array<ArrayBuffer>} lines
 * @property {Uint8Array[]} encoded
 * @property {Map<number, Entry> | null} entries
 */

export class Blocks {
  #block;

  /**
   * @param {ExportIndex} index
   * @param {UnpackBlock} unpack
   */
  constructor({ blockEnds, blockOfRow }, unpack) {
    this.ends = blockEnds;
    this.ofRow = blockOfRow;
    this.#block = cached(MAX_CACHED_BLOCKS, (number) => unpack(number).then(split));
  }

  /** @param {number} row */
  async entry(row) {
    return required((await this.entries(this.ofRow[row])).get(row));
  }

  /**
   * Returns a block's entries, by row number.
   * @param {number} number
   */
  async entries(number) {
    const block = await this.#block(number);
    block.entries ??= new Map(block.encoded.map(parseEntry).map((it) => [it.row, it]));
    return block.entries;
  }

  /**
   * Returns one of an entry's texts. A long one is read from the line that holds it.
   * @param {Entry} entry
   * @param {number} textIndex
   * @returns {Promise<string>}
   */
  async text({ texts }, textIndex) {
    const text = texts[textIndex];
    return typeof text === "string" ? text : JSON.parse(await this.read([text]));
  }

  /**
   * Returns the text of these byte ranges of the trace.
   * @param {Span[]} spans
   */
  async read(spans) {
    const pieces = [];
    for (const [start, stop] of spans) {
      let number = this.ends.findIndex((end) => end > start);
      for (let at = start; at < stop; at = this.ends[number++]) {
        const offset = this.ends[number - 1] ?? 0;
        pieces.push((await this.#block(number)).lines.subarray(at - offset, stop - offset));
      }
    }
    return decoder.decode(concat(pieces));
  }

  /** Returns the whole trace, byte for byte. */
  async trace() {
    const parts = [];
    for (const number of this.ends.keys()) {
      parts.push(new Blob([(await this.#block(number)).lines]));
    }
    return new Blob(parts, { type: "application/x-ndjson" });
  }
}

/**
 * Splits a block at its separators, between which the trace's bytes and the entries alternate.
 * @param {Uint8Array} bytes
 * @returns {Block}
 */
function split(bytes) {
  /** @type {Uint8Array[][]} */
  const groups = [[], []];
  for (let start = 0, count = 0; start < bytes.length; count++) {
    const found = bytes.indexOf(SEPARATOR, start);
    const stop = found < 0 ? bytes.length : found;
    groups[count % 2].push(bytes.subarray(start, stop));
    start = stop + 1;
  }
  return { lines: concat(groups[0]), encoded: groups[1], entries: null };
}

/**
 * Parses an entry. Its fields are in the order of traceviz/export/page/blocks.py.
 * @param {Uint8Array} bytes
 * @returns {Entry}
 */
function parseEntry(bytes) {
  const fields = JSON.parse(decoder.decode(bytes));
  const [row, spans, rowHtml, bodyHtml, wholeHtml, texts, sections, searched] = fields;
  return { row, spans, rowHtml, bodyHtml, wholeHtml, texts, sections, searched };
}
