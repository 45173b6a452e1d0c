// A time chart draws numbers over the steps of a game, on a canvas.

/** @typedef {{top: number, height: number}} Band Both are shares of the canvas's height. */

export class TimeChart {
  #pen;

  /**
   * A new chart clears the canvas, and fits it to the screen's own pixels.
   * @param {HTMLCanvasElement} canvas
   * @param {number} steps This many steps lie across the canvas.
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
   * @param {Band} band
   * @param {number[]} values
   * @param {[number, number]} range
   * @param {string} colour
   */
  curve(band, values, [low, high], colour, lineWidth = 2) {
    const pen = Object.assign(this.#pen, { strokeStyle: colour, lineWidth, lineJoin: "round" });
    pen.beginPath();
    for (const [x, , part] of this.#columns(values)) {
      pen.lineTo(x, this.#y(band, (part[part.length - 1] - low) / (high - low || 1)));
    }
    pen.stroke();
  }

  /**
   * @param {Band} band
   * @param {number[]} shares Each lies from 0 to 1. Steps that share a pixel show their mean.
   * @param {string} colour
   */
  bars(band, shares, colour) {
    this.#pen.fillStyle = colour;
    for (const [x, width, part] of this.#columns(shares)) {
      const top = this.#y(band, part.reduce((sum, share) => sum + share) / part.length);
      this.#pen.fillRect(x, top, width, this.#y(band, 0) - top);
    }
  }

  /**
   * @param {Band} band
   * @param {number[]} rows Each is below `count`, and row 0 is at the top.
   * @param {number} count
   * @param {(row: number) => string} colourOf
   */
  rows(band, rows, count, colourOf) {
    const height = (band.height * this.height) / count;
    for (const [x, width, part] of this.#columns(rows)) {
      for (const row of new Set(part)) {
        this.#pen.fillStyle = colourOf(row);
        this.#pen.fillRect(x, this.#y(band, 1 - row / count), width, Math.max(height, 1.5));
      }
    }
  }

  /**
   * A dashed line runs across the chart.
   * @param {Band} band
   * @param {number} share
   * @param {string} colour
   */
  level(band, share, colour) {
    this.#pen.fillStyle = colour;
    for (let x = 0; x < this.width; x += 8) this.#pen.fillRect(x, this.#y(band, share) - 0.5, 4, 1);
  }

  /**
   * @param {Band} band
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
 * The range always includes zero.
 * @param {number[][]} series
 * @returns {[number, number]}
 */
export function rangeOf(series) {
  const all = series.flat();
  return [all.reduce((a, b) => Math.min(a, b), 0), all.reduce((a, b) => Math.max(a, b), 0)];
}
