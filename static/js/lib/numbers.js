// Arithmetic that the language lacks.

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/**
 * How many items lead the list that pass `test`, given that all which pass come first.
 * @template T
 * @param {ArrayLike<T>} items
 * @param {(item: T) => boolean} test
 */
export function partition(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
