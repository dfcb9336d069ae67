// Small helpers for the document.

/** The elements under `root` that have a `data-part`, by that name. */
export function partsOf(root) {
  const elements = [...root.querySelectorAll("[data-part]")];
  return Object.fromEntries(elements.map((element) => [element.dataset.part, element]));
}

export function create(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Writes only a change, so that a reader's selection survives a redraw. */
export function setText(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}

/** Sets an attribute, or with null removes it. */
export function setAttribute(element, name, value) {
  if (value === null) element?.removeAttribute(name);
  else if (element && element.getAttribute(name) !== String(value))
    element.setAttribute(name, value);
}

/** Makes `wanted` the children of `parent`, moving none that is already in order. */
export function setChildren(parent, wanted) {
  const kept = new Set(wanted);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const element of wanted) {
    if (element === next) next = next.nextElementSibling;
    else parent.insertBefore(element, next);
  }
}

// Asking for the selection makes the browser lay out the page, which is too slow for each row.
let selectedRange = null;
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  selectedRange = selection.isCollapsed ? null : selection.getRangeAt(0);
});

export function holdsSelection(element) {
  return (
    selectedRange !== null && !selectedRange.collapsed && selectedRange.intersectsNode(element)
  );
}

/** Takes the keys without drawing a focus ring, for when the reader did not tab there. */
export function focusQuietly(element) {
  if (document.activeElement === element) return;
  element.classList.add("quietly");
  element.addEventListener("blur", () => element.classList.remove("quietly"), { once: true });
  element.focus({ preventScroll: true });
}

/** Shows a heading and a hint in place of content, or with no heading hides them. */
export function showBlank(element, heading, hint = "") {
  element.hidden = !heading;
  setText(element.children[0], heading ?? "");
  setText(element.children[1], hint);
}

/** A cleared 2D context in CSS pixels, with a way to paint in the theme's colours. */
export function painter(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const use = (colour) => {
    context.fillStyle = style.getPropertyValue(`--${colour}`);
  };
  return { context, width, height, use };
}

/** Reports a press, each move while it is held, and the release. */
export function onDrag(element, { start, move, end }) {
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    start(event);
  });
  const whileHeld = (report) => (event) => {
    if (element.hasPointerCapture(event.pointerId)) report?.(event);
  };
  element.addEventListener("pointermove", whileHeld(move));
  element.addEventListener("pointerup", whileHeld(end));
}

export function saveFile(name, blob) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}
