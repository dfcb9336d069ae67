// Sets the tab's title: how many runs need attention, and the run that is open.

/** @type {string | null} */
let name = null;
let count = 0;

function draw() {
  const title = `${count ? `(${count}) ` : ""}${name === null ? "" : `${name} · `}traceviz`;
  if (document.title !== title) document.title = title;
}

/** @param {string | null} text */
export function setPageName(text) {
  name = text;
  draw();
}

/** @param {number} number */
export function setAttentionCount(number) {
  count = number;
  draw();
}
