// Painting on a canvas.

import { present } from "./required.js";

/** @typedef {ReturnType<typeof painter>} Painter */

/**
 * A cleared 2D context in CSS pixels, with a way to paint in the theme's colours.
 * @param {HTMLCanvasElement} canvas
 */
export function painter(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = present(canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  /** @param {string} colour */
  const use = (colour) => {
    context.fillStyle = style.getPropertyValue(`--${colour}`);
  };
  return { context, width, height, use };
}
