// What the reader has chosen to see on the front page. It lives in the address.

const DEFAULTS = Object.freeze({ q: "", status: "", sort: "", order: "", page: 1, tab: "all" });

/** `choices` has the values allowed for each name that has a fixed set. Others are passed over. */
export function viewInAddress(choices) {
  const view = { ...DEFAULTS };
  for (const [name, text] of new URLSearchParams(location.hash.replace(/^[^?]*/, ""))) {
    if (name === "q") view.q = text;
    else if (name === "page" && /^[1-9]\d{0,6}$/.test(text)) view.page = Number(text);
    else if (Object.hasOwn(choices, name) && choices[name].includes(text)) view[name] = text;
  }
  return view;
}

export function putInAddress(view) {
  const query = new URLSearchParams(Object.entries(view).filter(([it, to]) => to !== DEFAULTS[it]));
  history.replaceState(null, "", query.size ? `#/?${query}` : "#/");
}
