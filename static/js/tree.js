// What a tree's numbers mean. It knows nothing of the page.

/** @import { Model, Route, TreeArrays } from "./messages.js" */

const BRIGHTEST_SHARE = 0.01;

export class Tree {
  /**
   * @param {Model} model
   * @param {TreeArrays} arrays
   */
  constructor(model, arrays) {
    this.model = model;
    this.children = arrays.children;
    this.logits = arrays.logits;
    this.inner = arrays.children.length;
    this.weights = new Float32Array(arrays.weights);
    this.centre = new Float32Array(arrays.centre);
    this.cells = model.shape[1] * model.shape[2];
    this.liveliness = liveliness(new Float32Array(arrays.spread), this.cells);
  }

  /** @param {number} node */
  has(node) {
    return Number.isInteger(node) && node >= 0 && node <= 2 * this.inner;
  }

  /** @param {number} node */
  isLeaf(node) {
    return node >= this.inner;
  }

  /** @param {number} node */
  title(node) {
    return this.isLeaf(node) ? `Leaf ${node - this.inner + 1}` : `Question ${node + 1}`;
  }

  /** @param {number} leaf */
  logitsOf(leaf) {
    return this.logits[leaf - this.inner];
  }

  /** @param {number} leaf */
  actionOf(leaf) {
    const logits = this.logitsOf(leaf);
    return logits.indexOf(Math.max(...logits));
  }

  /**
   * The actions of the leaves under a node, the commonest first.
   * @param {number} node
   */
  favoured(node) {
    const actions = this.leavesUnder(node).map((leaf) => this.actionOf(leaf));
    const votes = (/** @type {number} */ action) => actions.filter((a) => a === action).length;
    return [...new Set(actions)].sort((a, b) => votes(b) - votes(a));
  }

  /**
   * @param {number} node
   * @returns {number[]}
   */
  leavesUnder(node) {
    if (this.isLeaf(node)) return [node];
    return this.children[node].flatMap((child) => this.leavesUnder(child));
  }

  /**
   * One plane of a node's weights from -1 to 1, faded where the picture seldom changes.
   * All planes share a scale, so that one that matters little looks faint.
   * @param {number} node
   * @param {number} plane
   */
  weightMap(node, plane) {
    const faded = this.#weightsOf(node).map((weight, i) => weight * this.liveliness[i]);
    const sizes = faded.map(Math.abs).sort();
    const full = sizes[Math.floor(sizes.length * (1 - BRIGHTEST_SHARE))] || sizes.at(-1) || 1;
    return faded.slice(plane * this.cells, (plane + 1) * this.cells).map((value) => value / full);
  }

  /**
   * What each cell adds to a node's margin on this frame, over all planes, from -1 to 1.
   * @param {number} node
   * @param {Uint8Array} observation
   */
  evidenceMap(node, observation) {
    const evidence = new Float32Array(this.cells);
    this.#weightsOf(node).forEach((weight, i) => {
      evidence[i % this.cells] += weight * (observation[i] - this.centre[i]);
    });
    const full = evidence.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
    return evidence.map((value) => value / full);
  }

  /** @param {number} node */
  #weightsOf(node) {
    return this.weights.subarray(node * this.centre.length, (node + 1) * this.centre.length);
  }
}

/** @param {number} margin */
export function chanceOfRight(margin) {
  return 1 / (1 + Math.exp(-margin));
}

/**
 * The question on the path that was nearest to going the other way. A lone leaf has none.
 * @param {Route} route
 * @returns {number | undefined}
 */
export function closestCall({ path, margins }) {
  return path.slice(0, -1).sort((a, b) => Math.abs(margins[a]) - Math.abs(margins[b]))[0];
}

/**
 * From 0 where a feature never changes, to 1 where it changes as much as is usual in its plane.
 * @param {Float32Array} spread
 * @param {number} cells
 */
function liveliness(spread, cells) {
  const usual = Array.from({ length: spread.length / cells }, (_, plane) => {
    const changing = spread.slice(plane * cells, (plane + 1) * cells).filter((value) => value > 0);
    return changing.sort()[changing.length >> 1] ?? 1;
  });
  return spread.map((value, i) => Math.min(1, value / usual[Math.floor(i / cells)]));
}
