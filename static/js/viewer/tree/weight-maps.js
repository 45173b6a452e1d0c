// A pixel tree's weights and evidence, as maps from -1 to 1.

/** @import { Pixels } from "./messages.js" */
/** @import { Tree } from "./tree.js" */

const BRIGHTEST_SHARE = 0.01;

export class TreeMaps {
  #tree;
  #cells;
  #liveliness;

  /**
   * @param {Tree} tree
   * @param {Pixels} pixels
   */
  constructor(tree, pixels) {
    this.pixels = pixels;
    this.#tree = tree;
    this.#cells = pixels.shape[1] * pixels.shape[2];
    this.#liveliness = liveliness(tree.spread, this.#cells);
  }

  /**
   * One plane of a row of weights, faded where the picture seldom changes.
   * All planes share a scale, so that one that matters little looks faint.
   * @param {Float32Array} row
   * @param {number} plane
   */
  weights(row, plane) {
    const [faded, sizes] = [new Float32Array(row.length), new Float32Array(row.length)];
    for (let i = 0; i < row.length; i += 1) {
      faded[i] = row[i] * this.#liveliness[i];
      sizes[i] = Math.abs(faded[i]);
    }
    sizes.sort();
    const full = sizes[Math.floor(sizes.length * (1 - BRIGHTEST_SHARE))] || sizes.at(-1) || 1;
    return faded.slice(plane * this.#cells, (plane + 1) * this.#cells).map((value) => value / full);
  }

  /**
   * What each cell adds to a row's sum on this frame, over all planes.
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
 * From 0 where a feature never changes, to 1 where it changes a third as much as is usual there.
 * @param {Float32Array} spread
 * @param {number} cells
 */
function liveliness(spread, cells) {
  const usual = Array.from({ length: spread.length / cells }, (_, plane) => {
    const changing = spread.slice(plane * cells, (plane + 1) * cells).filter((value) => value > 0);
    return changing.sort()[changing.length >> 1] ?? 1;
  });
  return spread.map((value, i) => Math.min(1, (3 * value) / usual[Math.floor(i / cells)]));
}
