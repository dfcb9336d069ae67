// Reads and writes the query in the URL's hash, which holds a page's view.

/** Returns the hash's query with its question mark, or "" if there is none. */
export function queryInAddress() {
  return location.hash.replace(/^[^?]*/, "");
}

/**
 * Encodes a view as a query, leaving out the fields that have their default.
 * @template {View | ListView} T
 * @param {T} view
 * @param {T} defaults
 */
export function queryOf(view, defaults) {
  const query = new URLSearchParams();
  for (const name in view) {
    if (view[name] !== defaults[name])
      query.set(name, view[name] === true ? "1" : String(view[name]));
  }
  return query.size ? `?${query}` : "";
}
