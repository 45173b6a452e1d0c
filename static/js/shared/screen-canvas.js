// These functions paint a game's screen, and what lies over it.

/** @import { Model, PixelLayout } from "./messages.js" */

import { paintHeatmap } from "./heatmap.js";
import { isAtari } from "./is-atari.js";

const DIMMING = 0.25;
const INK_DIMMING = 0.75;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Model} model
 * @param {ImageBitmap} picture
 * @param {Float32Array} [map]
 */
export function paintScreen(canvas, { pixels, images }, picture, map, opacity = 1) {
  const screen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const { width, height } = picture;
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
  }
  screen.drawImage(picture, 0, 0);
  if (!map || !pixels) return screen;
  screen.save();
  // The game's own colours would be taken for the map's, so they drain as the map comes in.
  screen.globalAlpha = Math.min(1, 2 * opacity);
  screen.globalCompositeOperation = "saturation";
  screen.fillRect(0, 0, width, height);
  // More contrast, and a map that only adds light, keep the sprites in sight under strong colour.
  screen.globalAlpha = opacity;
  screen.globalCompositeOperation = "overlay";
  screen.drawImage(canvas, 0, 0);
  screen.globalCompositeOperation = "source-over";
  screen.globalAlpha = (images ? INK_DIMMING : DIMMING) * opacity;
  screen.fillRect(0, 0, width, height);
  screen.globalAlpha = opacity;
  screen.globalCompositeOperation = "screen";
  paintHeatmap(screen, pixels, map);
  screen.restore();
  return screen;
}

/**
 * A gray checkerboard covers the cells that the tree does not see.
 * @param {CanvasRenderingContext2D} target
 * @param {PixelLayout} view
 * @param {number[]} erased
 */
export function paintErased(target, { shape: [, rows, columns], screen }, erased) {
  const [width, height] = [screen.width / columns, (screen.bottom - screen.top) / rows];
  target.save();
  for (const cell of erased) {
    const [row, column] = [Math.floor(cell / columns), cell % columns];
    target.fillStyle = (row + column) % 2 ? "#808080" : "#a0a0a0";
    target.fillRect(column * width, screen.top + row * height, width, height);
  }
  target.restore();
}

/**
 * A stage takes the shape of a picture that is observed, so that its cells fill it.
 * @param {HTMLElement} stage
 * @param {Model} model
 */
export function shapeStage(stage, model) {
  const [height, width] = model.summary.picture_size ?? [];
  stage.classList.toggle("atari", isAtari(model));
  stage.classList.toggle("observed", Boolean(height));
  if (height && width) stage.style.setProperty("--shape", `${width / height}`);
}
