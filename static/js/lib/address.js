// Reads and writes the query in the URL's hash, which holds a page's view.

/** Returns the hash's query with its question mark, or "" if there is none. */
export function queryInAddress() {
  return location.hash.replace(/^[^?]*/, "");
}

/**
 * Goes to a hash as a step that Back undoes, without telling the page.
 * @param {string} hash
 */
export function pushAddress(hash) {
  if (hash !== (location.hash || "#/")) history.pushState(null, "", hash);
}

/**
 * Encodes a view as a query, leaving out the fields that have their default.
 * @template {View | Partial<HistoryFilters>} T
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
