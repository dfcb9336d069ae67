// An exported page's blocks, unpacked when wanted. traceviz/export/page/blocks.py writes them.

import { present } from "../lib/required.js";

const SEPARATOR = 0x1e;
const MAX_BLOCKS_KEPT = 24;
const decoder = new TextDecoder();

/**
 * @typedef {object} Block
 * @property {Uint8Array<ArrayBuffer>} lines
 * @property {Uint8Array[]} encoded
 * @property {Map<number, Entry> | null} entries
 */

export class Blocks {
  /**
   * By number, with the one that was used longest ago first.
   * @type {Map<number, Promise<Block>>}
   */
  #kept = new Map();

  /**
   * @param {ExportIndex} index
   * @param {UnpackBlock} unpack
   */
  constructor({ blockEnds, blockOfRow }, unpack) {
    this.ends = blockEnds;
    this.ofRow = blockOfRow;
    this.unpack = unpack;
  }

  /** @param {number} row */
  async entry(row) {
    return present((await this.entries(this.ofRow[row])).get(row));
  }

  /**
   * A block's entries, by row number.
   * @param {number} number
   */
  async entries(number) {
    const block = await this.#block(number);
    block.entries ??= new Map(block.encoded.map(parseEntry).map((it) => [it.row, it]));
    return block.entries;
  }

  /**
   * One of an entry's texts. A long one is read from the line that holds it.
   * @param {Entry} entry
   * @param {number} place
   * @returns {Promise<string>}
   */
  async text({ texts }, place) {
    const text = texts[place];
    return typeof text === "string" ? text : JSON.parse(await this.read([text]));
  }

  /**
   * The text of these stretches of the trace, each given as two byte positions.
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
    return decoder.decode(joined(pieces));
  }

  /** The whole trace, byte for byte. */
  async trace() {
    const parts = [];
    for (const number of this.ends.keys()) {
      parts.push(new Blob([(await this.#block(number)).lines]));
    }
    return new Blob(parts, { type: "application/x-ndjson" });
  }

  /** @param {number} number */
  #block(number) {
    const block = this.#kept.get(number) ?? this.unpack(number).then(split);
    this.#kept.delete(number);
    this.#kept.set(number, block);
    const [oldest] = this.#kept.keys();
    if (this.#kept.size > MAX_BLOCKS_KEPT) this.#kept.delete(oldest);
    return block;
  }
}

/**
 * Between the separators lie the trace's bytes and the entries, by turns.
 * @param {Uint8Array} bytes
 * @returns {Block}
 */
function split(bytes) {
  /** @type {Uint8Array[][]} */
  const sorts = [[], []];
  for (let start = 0, count = 0; start < bytes.length; count++) {
    const found = bytes.indexOf(SEPARATOR, start);
    const stop = found < 0 ? bytes.length : found;
    sorts[count % 2].push(bytes.subarray(start, stop));
    start = stop + 1;
  }
  return { lines: joined(sorts[0]), encoded: sorts[1], entries: null };
}

/**
 * The fields are those of traceviz/export/page/entries.py.
 * @param {Uint8Array} bytes
 * @returns {Entry}
 */
function parseEntry(bytes) {
  const fields = JSON.parse(decoder.decode(bytes));
  const [row, spans, rowHtml, bodyHtml, wholeHtml, texts, sections, searched] = fields;
  return { row, spans, rowHtml, bodyHtml, wholeHtml, texts, sections, searched };
}

/** @param {Uint8Array[]} pieces */
function joined(pieces) {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}
