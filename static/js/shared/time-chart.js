// Numbers over the steps of a game, drawn on a canvas.

/** @typedef {{top: number, height: number}} Lane As shares of the canvas's height. */

export class Lanes {
  #pen;

  /**
   * Clears the canvas, and fits it to the screen's own pixels.
   * @param {HTMLCanvasElement} canvas
   * @param {number} steps How many lie across it.
   */
  constructor(canvas, steps) {
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.steps = steps;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#pen.scale(devicePixelRatio, devicePixelRatio);
  }

  /**
   * @param {Lane} lane
   * @param {number[]} values
   * @param {[number, number]} range
   * @param {string} colour
   */
  curve(lane, values, [low, high], colour, lineWidth = 2) {
    const pen = Object.assign(this.#pen, { strokeStyle: colour, lineWidth, lineJoin: "round" });
    pen.beginPath();
    for (const [x, , part] of this.#columns(values)) {
      pen.lineTo(x, this.#y(lane, (part[part.length - 1] - low) / (high - low || 1)));
    }
    pen.stroke();
  }

  /**
   * @param {Lane} lane
   * @param {number[]} shares From 0 to 1. Steps that share a pixel show their mean.
   * @param {string} colour
   */
  bars(lane, shares, colour) {
    this.#pen.fillStyle = colour;
    for (const [x, width, part] of this.#columns(shares)) {
      const top = this.#y(lane, part.reduce((sum, share) => sum + share) / part.length);
      this.#pen.fillRect(x, top, width, this.#y(lane, 0) - top);
    }
  }

  /**
   * @param {Lane} lane
   * @param {number[]} rows Each from 0 to below `count`, from the top.
   * @param {number} count
   * @param {string} colour
   */
  rows(lane, rows, count, colour) {
    this.#pen.fillStyle = colour;
    const height = (lane.height * this.height) / count;
    for (const [x, width, part] of this.#columns(rows)) {
      for (const row of new Set(part)) {
        this.#pen.fillRect(x, this.#y(lane, 1 - row / count), width, Math.max(height, 1.5));
      }
    }
  }

  /**
   * @param {Lane} lane
   * @param {number} share
   */
  #y({ top, height }, share) {
    return (top + height * (1 - share)) * this.height;
  }

  /**
   * @param {number[]} values
   * @returns {Generator<[x: number, width: number, values: number[]]>}
   */
  *#columns(values) {
    const pitch = this.width / Math.max(1, this.steps - 1);
    const stride = Math.ceil(1 / pitch);
    for (let step = 0; step < values.length; step += stride) {
      yield [step * pitch, stride * pitch, values.slice(step, step + stride)];
    }
  }
}

/**
 * @param {number[][]} series
 * @returns {[number, number]}
 */
export function rangeOf(series) {
  const all = series.flat();
  return [all.reduce((a, b) => Math.min(a, b), 0), all.reduce((a, b) => Math.max(a, b), 0)];
}
