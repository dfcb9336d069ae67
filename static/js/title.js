// The tab's title: how many runs need attention, and the trace that is open.

let name = null;
let count = 0;

function draw() {
  const title = `${count ? `(${count}) ` : ""}${name === null ? "" : `${name} · `}traceviz`;
  if (document.title !== title) document.title = title;
}

export function setPageName(text) {
  name = text;
  draw();
}

export function setAttentionCount(number) {
  count = number;
  draw();
}
