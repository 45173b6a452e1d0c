// A pixel tree's weights and evidence become maps with values from -1 to 1.

/** @import { PixelLayout } from "../../shared/messages.js" */
/** @import { Tree } from "./tree.js" */

const BRIGHTEST_SHARE = 0.01;

export class WeightMaps {
  #tree;
  #cells;
  #variability;

  /**
   * @param {Tree} tree
   * @param {PixelLayout} pixels
   */
  constructor(tree, pixels) {
    this.pixels = pixels;
    this.#tree = tree;
    this.#cells = pixels.shape[1] * pixels.shape[2];
    this.#variability = variability(tree.spread, this.#cells);
  }

  /**
   * The map is one plane of a row of weights, faded where the picture seldom changes.
   * All planes share a scale, so that one that matters little looks faint.
   * @param {Float32Array} row
   * @param {number} plane
   */
  weights(row, plane) {
    const [faded, sizes] = [new Float32Array(row.length), new Float32Array(row.length)];
    for (let i = 0; i < row.length; i += 1) {
      faded[i] = row[i] * this.#variability[i];
      sizes[i] = Math.abs(faded[i]);
    }
    sizes.sort();
    const full = sizes[Math.floor(sizes.length * (1 - BRIGHTEST_SHARE))] || sizes.at(-1) || 1;
    return faded.slice(plane * this.#cells, (plane + 1) * this.#cells).map((value) => value / full);
  }

  /**
   * The map holds what each cell adds to a row's sum on this frame, over all planes.
   * @param {Float32Array} row
   * @param {Uint8Array} observation
   */
  evidence(row, observation) {
    const evidence = new Float32Array(this.#cells);
    row.forEach((weight, i) => {
      evidence[i % this.#cells] += weight * (observation[i] - this.#tree.centre[i]);
    });
    const full = evidence.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
    return evidence.map((value) => value / full);
  }
}

/**
 * It is 0 where a feature never changes, and 1 from a third of its plane's median spread on.
 * @param {Float32Array} spread
 * @param {number} cells
 */
function variability(spread, cells) {
  const usual = Array.from({ length: spread.length / cells }, (_, plane) => {
    const changing = spread.slice(plane * cells, (plane + 1) * cells).filter((value) => value > 0);
    return changing.sort()[changing.length >> 1] ?? 1;
  });
  return spread.map((value, i) => Math.min(1, (3 * value) / usual[Math.floor(i / cells)]));
}

/**
 * A view may follow the player. Its map then moves to where the view now lies on the screen.
 * Beyond an edge the view repeats the edge, so whatever falls there counts for the edge.
 * @param {PixelLayout} view
 * @param {Float32Array} values
 * @param {[number, number]} slide
 */
export function shiftMap({ shape: [, height, width] }, values, [down, across]) {
  const moved = new Float32Array(values.length);
  values.forEach((value, cell) => {
    const row = Math.min(Math.max(Math.floor(cell / width) + down, 0), height - 1);
    const column = Math.min(Math.max((cell % width) + across, 0), width - 1);
    moved[row * width + column] += value;
  });
  return moved;
}
