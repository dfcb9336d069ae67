// Restores blocks that copy their long texts from others. traceviz/export/page/packing.py packs them.

import { required } from "../lib/required.js";

const NEWLINE = 0x0a;
const MAX_CACHED_BLOCKS = 32;

/**
 * @typedef {object} Packed
 * @property {[at: number, blocksBack: number, start: number, length: number][]} copies
 * @property {Uint8Array} own
 */

/**
 * Returns a function that gives a whole block of a series, by its number.
 * @param {UnpackBlock} inflate Gives a block as it is stored.
 * @returns {UnpackBlock}
 */
export function unpacker(inflate) {
  const packed = cached(MAX_CACHED_BLOCKS, (number) => inflate(number).then(parse));
  return async (number) => {
    const { copies, own } = await packed(number);
    /** @type {Map<number, Uint8Array>} */
    const sources = new Map();
    const numbers = [...new Set(copies.map(([, back]) => number - back))];
    await Promise.all(numbers.map(async (it) => sources.set(it, (await packed(it)).own)));
    const pieces = [];
    let done = 0;
    for (const [at, back, start, length] of copies) {
      const text = required(sources.get(number - back)).subarray(start, start + length);
      pieces.push(own.subarray(done, at), text);
      done = at;
    }
    return concat([...pieces, own.subarray(done)]);
  };
}

/**
 * @param {Uint8Array} bytes
 * @returns {Packed}
 */
function parse(bytes) {
  const end = bytes.indexOf(NEWLINE);
  const copies = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return { copies, own: bytes.subarray(end + 1) };
}

/**
 * Returns `load` with a cache of the results that were used last.
 * @template T
 * @param {number} size
 * @param {(number: number) => T} load
 * @returns {(number: number) => T}
 */
export function cached(size, load) {
  /** @type {Map<number, T>} Least recently used first. */
  const cache = new Map();
  return (number) => {
    const result = cache.get(number) ?? load(number);
    cache.delete(number);
    cache.set(number, result);
    const [oldest] = cache.keys();
    if (cache.size > size) cache.delete(oldest);
    return result;
  };
}

/** @param {Uint8Array[]} pieces */
export function concat(pieces) {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}
