// What the reader has chosen to see. It lives in the address, so links, reloads and Back work.

export const DEFAULT_VIEW = Object.freeze({
  event: "",
  q: "",
  only: false,
  errors: false,
  kind: "",
  tool: "",
  session: "",
  file: "",
  // A range, in milliseconds since the start of the run.
  from: null,
  to: null,
  runtime: false,
  newest: false,
  elapsed: false,
});

const FILTERS = ["only", "errors", "kind", "tool", "session", "file", "from", "to"];
export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, DEFAULT_VIEW[name]]));

export function isFiltered(view) {
  const applies = (name) => view[name] !== DEFAULT_VIEW[name] && (name !== "only" || view.q);
  return FILTERS.some(applies);
}

export function differOnlyInSelection(first, second) {
  return Object.keys(first).every((name) => name === "event" || first[name] === second[name]);
}

export function parseAddress(hash) {
  const [, id, query] = hash.match(/^#\/trace\/([^?]+)\??(.*)$/) ?? [];
  const view = { ...DEFAULT_VIEW };
  for (const [name, text] of new URLSearchParams(query)) {
    if (!Object.hasOwn(DEFAULT_VIEW, name)) continue;
    if (DEFAULT_VIEW[name] === null) view[name] = /^\d+$/.test(text) ? Number(text) : null;
    else view[name] = DEFAULT_VIEW[name] === false ? text === "1" : text;
  }
  return { issueId: id === undefined ? null : decoded(id), view };
}

function decoded(id) {
  try {
    return decodeURIComponent(id);
  } catch {
    return id;
  }
}

export function addressOf(view) {
  const chosen = Object.entries(view).filter(([name, value]) => value !== DEFAULT_VIEW[name]);
  const query = new URLSearchParams(chosen.map(([name, it]) => [name, it === true ? "1" : it]));
  return location.hash.split("?")[0] + (query.size ? `?${query}` : "");
}
