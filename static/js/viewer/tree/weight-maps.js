// A pixel tree's weights and evidence become maps with values from -1 to 1.

/** @import { PixelLayout } from "../../shared/messages.js" */
/** @import { Tree } from "./tree.js" */

const BRIGHTEST_SHARE = 0.01;

export class WeightMaps {
  #tree;
  #cells;
  #variability;
  /** @type {number[]} */
  #heaviest = [];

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
   * A node shows the chosen plane, or else the one that carries most of its weight.
   * The maps of a linear leaf share a plane, so that they can be compared.
   * @param {number} node
   * @param {number} [chosen]
   */
  planeOf(node, chosen) {
    if (chosen !== undefined) return chosen;
    const tree = this.#tree;
    if (this.#heaviest[node] === undefined) {
      const rows = tree.isLeaf(node)
        ? tree.model.actions.map((_, action) => tree.slopesOf(node, action) ?? new Float32Array())
        : [tree.weightsOf(node)];
      const loads = this.#loads(rows);
      this.#heaviest[node] = loads.indexOf(Math.max(...loads));
    }
    return this.#heaviest[node];
  }

  /**
   * The map is one plane of a row of weights, faded where the picture seldom changes.
   * Planes differ in their units, so each has its own scale.
   * A plane is then as faint as its load is small beside that of the heaviest.
   * @param {Float32Array} row
   * @param {number} plane
   */
  weights(row, plane) {
    const first = plane * this.#cells;
    const faded = row
      .subarray(first, first + this.#cells)
      .map((weight, cell) => weight * this.#variability[first + cell]);
    const sizes = faded.map(Math.abs).sort();
    const full = sizes[Math.floor(sizes.length * (1 - BRIGHTEST_SHARE))] || sizes.at(-1) || 1;
    const loads = this.#loads([row]);
    const strength = loads[plane] / (Math.max(...loads) || 1);
    return faded.map((value) => strength * Math.min(Math.max(value / full, -1), 1));
  }

  /**
   * Each plane carries a load of the rows' weight.
   * A weight counts by how far its cell varies, as a large one on a still plane moves no sum.
   * @param {Float32Array[]} rows
   */
  #loads(rows) {
    const [loads, { spread }] = [new Float64Array(this.pixels.shape[0]), this.#tree];
    for (const row of rows) {
      for (let i = 0; i < row.length; i += 1) {
        loads[Math.floor(i / this.#cells)] += Math.abs(row[i]) * spread[i];
      }
    }
    return loads;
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
