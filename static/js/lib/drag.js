/** @typedef {(event: PointerEvent) => void} PointerListener */

/**
 * Reports a press, each move while it is held, and the release.
 * @param {HTMLElement} element
 * @param {{start: PointerListener, move: PointerListener, end?: PointerListener}} listeners
 */
export function onDrag(element, { start, move, end }) {
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    start(event);
  });
  /** @type {(report?: PointerListener) => PointerListener} */
  const whileHeld = (report) => (event) => {
    if (element.hasPointerCapture(event.pointerId)) report?.(event);
  };
  element.addEventListener("pointermove", whileHeld(move));
  element.addEventListener("pointerup", whileHeld(end));
}
