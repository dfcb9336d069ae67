// Sets up a canvas for painting.

import { required } from "./required.js";

/** @typedef {ReturnType<typeof createPainter>} Painter */

/**
 * Clears the canvas, and returns its context in CSS pixels with a setter for the theme's colours.
 * @param {HTMLCanvasElement} canvas
 */
export function createPainter(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = required(canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  /** @param {string} colour */
  const setColour = (colour) => {
    context.fillStyle = style.getPropertyValue(`--${colour}`);
  };
  return { context, width, height, setColour };
}
