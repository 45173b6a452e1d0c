// A heatmap is blue for "go left", amber for "go right", and clear at zero.

/** @import { PixelLayout } from "./messages.js" */

import { blankCanvas } from "./dom.js";

const LEFT = [30, 136, 255];
const RIGHT = [255, 160, 0];
const cells = blankCanvas(1, 1);

/**
 * The target has the screen's size. The map covers exactly the rows that the model sees.
 * @param {CanvasRenderingContext2D} target
 * @param {PixelLayout} view
 * @param {Float32Array} values Each cell has one, from -1 to 1.
 */
export function paintHeatmap(target, { shape, screen }, values) {
  const [, height, width] = shape;
  const pixels = new ImageData(width, height);
  const { data } = pixels;
  for (let cell = 0; cell < values.length; cell += 1) {
    const hue = values[cell] > 0 ? RIGHT : LEFT;
    for (let channel = 0; channel < 3; channel += 1) data[4 * cell + channel] = hue[channel];
    data[4 * cell + 3] = 255 * Math.abs(values[cell]);
  }
  if (cells.canvas.width !== width || cells.canvas.height !== height) {
    Object.assign(cells.canvas, { width, height });
  }
  cells.putImageData(pixels, 0, 0);
  target.imageSmoothingEnabled = false;
  target.drawImage(cells.canvas, 0, screen.top, screen.width, screen.bottom - screen.top);
}
