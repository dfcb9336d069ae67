// The part of the address that holds a view.

/** With its question mark, or empty. */
export function queryInAddress() {
  return location.hash.replace(/^[^?]*/, "");
}

/**
 * Names only what differs from the usual view.
 * @template {View | ListView} T
 * @param {T} view
 * @param {T} usual
 */
export function queryOf(view, usual) {
  const query = new URLSearchParams();
  for (const name in view) {
    if (view[name] !== usual[name]) query.set(name, view[name] === true ? "1" : String(view[name]));
  }
  return query.size ? `?${query}` : "";
}
