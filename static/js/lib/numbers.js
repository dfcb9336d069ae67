// Clamping and binary search.

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/**
 * Returns the index of the first item that fails `test`. All that pass must come first.
 * @template T
 * @param {ArrayLike<T>} items
 * @param {(item: T) => boolean} test
 */
export function partitionPoint(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
