// Puts off redrawing a list while the reader is using it, so that a click lands where it was aimed.

const RETRY_MS = 100;

export class Hold {
  #isPressed = false;
  #movedAt = -Infinity;
  #timer = null;
  #options;

  /**
   * It holds while a button is down, for `afterMoveMs` after the pointer has moved over `element`,
   * and while `isInUse()`. `report` is told whether a drawing is waiting.
   */
  constructor(element, signal, { afterMoveMs, isInUse = () => false, report = () => {} }) {
    this.#options = { afterMoveMs, isInUse, report };
    const on = (target, type, listener) => target.addEventListener(type, listener, { signal });
    on(element, "pointerdown", ({ button }) => (this.#isPressed = button === 0));
    on(element, "pointermove", () => (this.#movedAt = performance.now()));
    on(element, "pointerleave", () => (this.#movedAt = -Infinity));
    for (const type of ["pointerup", "pointercancel", "blur"]) {
      on(window, type, () => (this.#isPressed = false));
    }
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Calls `draw` now or later, unless another has taken its place by then. */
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
