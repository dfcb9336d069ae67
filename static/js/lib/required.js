/**
 * Returns the value, or throws if it is null. For what the markup or the page's state guarantees.
 * @template T
 * @param {T | null | undefined} value
 */
export function required(value) {
  if (value === null || value === undefined) throw new Error("a part of the page is missing");
  return value;
}
