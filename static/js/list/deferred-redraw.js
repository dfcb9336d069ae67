// Puts off redrawing a list while the user is using it, so that a click lands where it was aimed.

const RETRY_MS = 100;

export class DeferredRedraw {
  #isPressed = false;
  #movedAt = -Infinity;
  #timer = 0;
  #options;

  /**
   * A redraw waits while a button is down, for `afterMoveMs` after a move over `element`,
   * and while `isInUse()`. `onDefer` is told whether a redraw is waiting.
   * @param {HTMLElement} element
   * @param {AbortSignal} signal
   * @param {{afterMoveMs: number, isInUse?: () => boolean,
   *   onDefer?: (isDeferred: boolean) => void}} options
   */
  constructor(element, signal, { afterMoveMs, isInUse = () => false, onDefer = () => {} }) {
    this.#options = { afterMoveMs, isInUse, onDefer };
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
   * Calls `draw` now or later, unless a newer call has replaced it by then.
   * @param {() => void} draw
   * @param {{atOnce?: boolean}} [options]
   */
  run(draw, { atOnce = false } = {}) {
    const { afterMoveMs, isInUse, onDefer } = this.#options;
    const isAiming = performance.now() - this.#movedAt < afterMoveMs;
    const isDeferred = !atOnce && (this.#isPressed || isAiming || isInUse());
    clearTimeout(this.#timer);
    onDefer(isDeferred);
    if (isDeferred) this.#timer = setTimeout(() => this.run(draw), RETRY_MS);
    else draw();
  }
}
