/**
 * For a value that the page's own markup or state guarantees, though its type cannot say so.
 * @template T
 * @param {T | null | undefined} value
 */
export function present(value) {
  if (value === null || value === undefined) throw new Error("a part of the page is missing");
  return value;
}
