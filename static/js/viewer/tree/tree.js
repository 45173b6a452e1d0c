// A Tree gives meaning to the arrays that the server sends. Questions are numbered before leaves.

/** @import { Frame, Marks, Model, DecisionPath, TreeArrays } from "../../shared/messages.js" */
/** @import { Quantity } from "../state/quantities.js" */

import { rankedOptions } from "../../shared/choices.js";
import { exactText, quantitiesOf } from "../state/quantities.js";

export class Tree {
  /** @type {Set<number> | undefined} */
  #used;
  /** @type {Map<number, Quantity | undefined>} */
  #asked = new Map();

  /**
   * @param {Model} model
   * @param {TreeArrays} arrays
   * @param {Marks["names"]} names
   */
  constructor(model, arrays, names) {
    this.model = model;
    this.names = names;
    this.children = arrays.children;
    this.bias = arrays.bias;
    this.sharpness = arrays.sharpness;
    this.values = arrays.values;
    this.rules = arrays.rules;
    this.inner = arrays.children.length;
    this.weights = new Float32Array(arrays.weights);
    this.slopes = arrays.slopes ? new Float32Array(arrays.slopes) : undefined;
    this.centre = new Float32Array(arrays.centre);
    this.spread = new Float32Array(arrays.spread);
    this.isContinuous = model.bounds.length > 0;
    this.hasChoices = Boolean(model.choices?.length);
    this.quantities = quantitiesOf(model.features);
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

  /** @param {number} node */
  name(node) {
    return this.names[node]?.text ?? "";
  }

  /** @param {number} node */
  fullTitle(node) {
    return [this.title(node), this.name(node)].filter(Boolean).join(": ");
  }

  /** @param {boolean} right */
  answer(right) {
    return right ? "yes" : "no";
  }

  /** @param {number} node */
  weightsOf(node) {
    return this.weights.subarray(node * this.centre.length, (node + 1) * this.centre.length);
  }

  /**
   * A rule that reads with `<` is stored negated, and shows its numbers times this.
   * @param {number} node
   */
  signOf(node) {
    return this.rules?.questions[node].below ? -1 : 1;
  }

  /** @param {number} node */
  weightsAsRead(node) {
    return this.weightsOf(node).map((weight) => this.signOf(node) * weight);
  }

  /**
   * The values are a leaf's logits, or the constant part of each continuous control.
   * @param {number} leaf
   */
  valuesOf(leaf) {
    return this.values[leaf - this.inner];
  }

  /**
   * A linear leaf has these weights behind one action's logit, or one continuous control.
   * @param {number} leaf
   * @param {number} action
   */
  slopesOf(leaf, action) {
    const row = (leaf - this.inner) * this.model.actions.length + action;
    return this.slopes?.subarray(row * this.centre.length, (row + 1) * this.centre.length);
  }

  /**
   * @param {number} leaf
   * @param {ArrayLike<number>} inputs Only a linear leaf uses what the tree sees.
   */
  logitsOf(leaf, inputs) {
    return this.valuesOf(leaf).map((value, action) => {
      const slopes = this.slopesOf(leaf, action);
      return slopes?.reduce((sum, w, i) => sum + w * (inputs[i] - this.centre[i]), value) ?? value;
    });
  }

  /**
   * @param {number} leaf
   * @param {ArrayLike<number>} [inputs]
   */
  actionOf(leaf, inputs = this.centre) {
    const logits = this.logitsOf(leaf, inputs);
    return logits.indexOf(Math.max(...logits));
  }

  /**
   * Each of a leaf's choices has its options here, the best first. Controls make no choice.
   * @param {number} leaf
   * @param {ArrayLike<number>} [inputs]
   */
  rankingOf(leaf, inputs = this.centre) {
    return rankedOptions(this.model, this.logitsOf(leaf, inputs));
  }

  /**
   * This lists the actions under a node, the commonest first, if each leaf stands for one.
   * @param {number} node
   */
  favoured(node) {
    if (this.slopes || this.isContinuous || this.hasChoices) return [];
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

  /** @param {number} feature */
  uses(feature) {
    if (!this.#used) {
      const used = new Set();
      for (const weights of [this.weights, this.slopes])
        weights?.forEach((weight, i) => void (weight && used.add(i % this.centre.length)));
      this.#used = used;
    }
    return this.#used.has(feature);
  }

  /**
   * A question may test one category or one whole number, and so need no sum.
   * @param {number} node
   */
  quantityAsked(node) {
    if (!this.#asked.has(node)) {
      const weights = this.weightsOf(node);
      const [only, other] = this.quantities.filter(({ features }) =>
        features.some((feature) => weights[feature]),
      );
      const terms = only?.features.filter((feature) => weights[feature]) ?? [];
      const isPlain = terms.every((feature) => weights[feature] === 1);
      const isMixed = terms.length > 1 && terms[0] === only.number;
      this.#asked.set(node, only?.isWhole && !other && isPlain && !isMixed ? only : undefined);
    }
    return this.#asked.get(node);
  }

  /**
   * This is the present value of the category or the whole number that a question tests.
   * @param {number} node
   * @param {number[]} state
   */
  exactReading(node, state) {
    const quantity = this.quantityAsked(node);
    return quantity && exactText(quantity, state);
  }

  /**
   * A question on named features compares this sum with its threshold.
   * @param {number} node
   * @param {number[]} state
   */
  sumOf(node, state) {
    return this.weightsOf(node).reduce((sum, weight, i) => sum + weight * state[i], 0);
  }
}

/**
 * The inputs are what a model sees in this frame.
 * @param {Frame} frame
 */
export function inputsOf({ observation, state }) {
  return state.length ? state : new Uint8Array(observation);
}

/** @param {number} margin */
export function chanceOfRight(margin) {
  return 1 / (1 + Math.exp(-margin));
}

/**
 * This question of the path was nearest to going the other way. A lone leaf has none.
 * @param {DecisionPath} route
 * @returns {number | undefined}
 */
export function closestCall({ path, margins }) {
  return path.slice(0, -1).sort((a, b) => Math.abs(margins[a]) - Math.abs(margins[b]))[0];
}
