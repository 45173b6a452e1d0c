// The regions show where a tree's hard path leads over two features, with the others held fixed.

/** @import { Model } from "../../shared/messages.js" */
/** @import { Tree } from "./tree.js" */

import { optionGroups } from "../../shared/choices.js";

/** @typedef {{feature: number, range: [number, number]}} Axis */

const WIDTH = 240;
const HEIGHT = 120;
const FILL = 52;
const BORDER = [120, 128, 146, 210];

/**
 * @param {Tree} tree
 * @param {number[]} state
 * @param {Axis[]} axes
 * @param {number} control This continuous control, or this choice, is coloured.
 * @param {(action: number) => number[]} colourOf
 */
export function decisionRegions(tree, state, axes, control, colourOf) {
  const questions = tree.bias.map((bias, node) => plane(tree.weightsOf(node), bias, state, axes));
  const shown = optionGroups(tree.model)[control] ?? [...tree.model.actions.keys()];
  const answers = tree.values.map((values, leaf) =>
    shown.map((i) => plane(tree.slopesOf(tree.inner + leaf, i) ?? [], values[i], state, axes)),
  );
  const data = new Uint8ClampedArray(4 * WIDTH * HEIGHT);
  const leaves = new Uint16Array(WIDTH * HEIGHT);
  for (let cell = 0; cell < leaves.length; cell += 1) {
    const column = cell % WIDTH;
    const row = (cell - column) / WIDTH;
    const x = (column + 0.5) / WIDTH;
    const y = 1 - (row + 0.5) / HEIGHT;
    let node = 0;
    while (node < tree.inner)
      node = tree.children[node][valueAt(questions[node], x, y) > 0 ? 1 : 0];
    leaves[cell] = node;
    if ((column && leaves[cell - 1] !== node) || (row && leaves[cell - WIDTH] !== node)) {
      data.set(BORDER, 4 * cell);
    } else {
      const planes = answers[node - tree.inner];
      const answer = tree.isContinuous ? valueAt(planes[control], x, y) : highest(planes, x, y);
      const colour = colourOf(answer);
      for (let channel = 0; channel < 3; channel += 1) data[4 * cell + channel] = colour[channel];
      data[4 * cell + 3] = FILL;
    }
  }
  return { data, width: WIDTH, height: HEIGHT };
}

/**
 * A weighted sum becomes a function of the place in the plot, which runs from 0 to 1 each way.
 * @param {ArrayLike<number>} weights
 * @param {number} bias
 * @param {number[]} state
 * @param {Axis[]} axes
 */
function plane(weights, bias, state, axes) {
  const corner = [...state];
  for (const { feature, range } of axes) corner[feature] = range[0];
  const slopes = axes.map(({ feature, range }) => (weights[feature] ?? 0) * (range[1] - range[0]));
  if (axes[0].feature === axes[1].feature) slopes[1] = 0;
  return [corner.reduce((sum, value, i) => sum + value * (weights[i] ?? 0), bias), ...slopes];
}

/**
 * @param {number[][]} planes
 * @param {number} x
 * @param {number} y
 */
function highest(planes, x, y) {
  let best = 0;
  for (let i = 1; i < planes.length; i += 1) {
    if (valueAt(planes[i], x, y) > valueAt(planes[best], x, y)) best = i;
  }
  return best;
}

/**
 * @param {number[]} plane
 * @param {number} x
 * @param {number} y
 */
function valueAt(plane, x, y) {
  return plane[0] + plane[1] * x + plane[2] * y;
}

/**
 * The tree's questions lean most on these two features. They keep the environment's order.
 * @param {Model} model
 * @param {Tree | undefined} tree
 */
export function leadingFeatures(model, tree) {
  const { features } = model;
  const importance = features.map(() => 0);
  tree?.bias.forEach((_, node) => {
    const effects = tree.weightsOf(node).map((weight, i) => Math.abs(weight * tree.spread[i]));
    const total = effects.reduce((sum, value) => sum + value, 0) || 1;
    for (const [i, value] of effects.entries()) importance[i] += value / total / (node + 1);
  });
  const strongest = plottableFeatures(model).sort((a, b) => importance[b] - importance[a]);
  return strongest.slice(0, 2).sort((a, b) => a - b);
}

/**
 * The flags of categories make no axis.
 * @param {Model} model
 */
export const plottableFeatures = ({ features }) =>
  [...features.keys()].filter((feature) => !features[feature].group);

/**
 * Shading would mislead where the move hangs on a mask, or on a numbered state that moves with the
 * axes, as a square of a board does with its row.
 * @param {Tree} tree
 */
export const hasRegions = (tree) =>
  !tree.model.masked &&
  !tree.model.features.some(({ label = "" }, i) => /^-?\d+$/.test(label) && tree.uses(i));
