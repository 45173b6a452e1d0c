/** @import { PixelLayout } from "../../shared/messages.js" */

/** The radius is a share of the picture's width and height. */
export const BRUSH_RADIUS = 0.06;

/**
 * The brush covers these cells of the model's view.
 * @param {PixelLayout} view
 * @param {number[]} place Its x and y are shares of the picture.
 */
export function* cellsUnderBrush({ shape: [, rows, columns], screen }, [x, y]) {
  for (let cell = 0; cell < rows * columns; cell += 1) {
    const down = (Math.floor(cell / columns) + 0.5) / rows;
    const own = (screen.top + down * (screen.bottom - screen.top)) / screen.height;
    if (Math.hypot(((cell % columns) + 0.5) / columns - x, own - y) <= BRUSH_RADIUS) yield cell;
  }
}
