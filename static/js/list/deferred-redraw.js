// Puts off redrawing a list while the reader is using it, so that a click lands where it was aimed.

const RETRY_MS = 100;

export class Hold {
  #isPressed = false;
  #movedAt = -Infinity;
  #timer = 0;
  #options;

  /**
   * It holds while a button is down, for `afterMoveMs` after the pointer has moved over `element`,
   * and while `isInUse()`. `report` is told whether a drawing is waiting.
   * @param {HTMLElement} element
   * @param {AbortSignal} signal
   * @param {{afterMoveMs: number, isInUse?: () => boolean, report?: (isHeld: boolean) => void}} options
   */
  constructor(element, signal, { afterMoveMs, isInUse = () => false, report = () => {} }) {
    this.#options = { afterMoveMs, isInUse, report };
    element.addEventListener("pointerdown", ({ button }) => (this.#isPressed = button === 0), {
      signal,
    });
    element.addEventListener("pointermove", () => (this.#movedAt = performance.now()), { signal });
    element.addEventListener("pointerleave", () => (this.#movedAt = -Infinity), { signal });
    for (const type of ["pointerup", "pointercancel", "blur"]) {
      addEventListener(type, () => (this.#isPressed = false), { signal });
    }
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /**
   * Calls `draw` now or later, unless another has taken its place by then.
   * @param {() => void} draw
   * @param {{atOnce?: boolean}} [options]
   */
  run(draw, { atOnce = false } = {}) {
    const { afterMoveMs, isInUse, report } = this.#options;
    const isAiming = performance.now() - this.#movedAt < afterMoveMs;
    const isHeld = !atOnce && (this.#isPressed || isAiming || isInUse());
    clearTimeout(this.#timer);
    report(isHeld);
    if (isHeld) this.#timer = setTimeout(() => this.run(draw), RETRY_MS);
    else draw();
  }
}
