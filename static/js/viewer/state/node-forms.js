// These functions change the form of a question or a leaf, and say what its controls may span.

/** @import { QuestionForm, TreeForms } from "../../shared/messages.js" */
/** @import { Tree } from "../tree/tree.js" */
/** @import { Quantity } from "./quantities.js" */

/** @typedef {QuestionForm["terms"]} Terms */

const NOTCHES = 100;
/** A new term moves its sum by this share of the usual, so that the game changes only a little. */
const NUDGE = 0.1;

/** @type {(value: number, digits: number) => number} */
const significant = (value, digits) => Number(value.toPrecision(digits));

/** @type {(value: number, step: number) => number} */
export const snapped = (value, step) => significant(Math.round(value / step) * step, 12);

/**
 * The category that a question names, if it asks nothing else.
 * @param {Tree} tree
 * @param {QuestionForm} form
 */
export function categoryAsked({ quantities }, { terms, threshold, below }) {
  if (below || threshold !== 0.5 || !terms.length) return undefined;
  return quantities.find(({ flags }) =>
    terms.every(([used, weight]) => weight === 1 && flags.some(({ feature }) => feature === used)),
  );
}

/**
 * A question on one whole number reads "≥ 4", and its threshold is 3.5.
 * @param {Tree} tree
 * @param {QuestionForm} form
 */
export function isOnWholeNumber({ model }, { terms: [only, other], below }) {
  const feature = only && model.features[only[0]];
  return Boolean(feature?.whole && !feature.group && only[1] === 1 && !other && !below);
}

/** @type {(tree: Tree, form: QuestionForm) => number} */
export const shownThreshold = (tree, form) =>
  isOnWholeNumber(tree, form) ? Math.floor(form.threshold) + 1 : form.threshold;

/** @type {(tree: Tree, form: QuestionForm, shown: number) => QuestionForm} */
export const withThreshold = (tree, form, shown) => ({
  ...form,
  threshold: isOnWholeNumber(tree, form) ? Math.ceil(shown) - 0.5 : shown,
});

/**
 * The threshold's slider spans the sums of usual play, and the present threshold.
 * @param {Tree} tree
 * @param {number} node
 * @param {QuestionForm} form
 */
export function thresholdSpan(tree, node, form) {
  const { ranges = [], questions = [] } = tree.rules ?? {};
  let [low, mean, high] = [0, 0, 0];
  for (const [feature, weight] of form.terms) {
    const [least, middle, most] = ranges[feature].map((value) => weight * value);
    low += Math.min(least, most);
    mean += middle;
    high += Math.max(least, most);
  }
  if (form.terms.length > 1) {
    const reach = 3 * questions[node].usual;
    [low, high] = [Math.max(low, mean - reach), Math.min(high, mean + reach)];
  }
  const shown = shownThreshold(tree, form);
  const room = 0.1 * (high - low) || 1;
  [low, high] = [Math.min(low, shown) - room, Math.max(high, shown) + room];
  const fine = Number(`1e${Math.floor(Math.log10((high - low) / NOTCHES))}`);
  const step = isOnWholeNumber(tree, form) ? 1 : fine;
  return { low: snapped(low, step), high: snapped(high, step), step };
}

/**
 * A question turns to another quantity, and parts it near its mean, or by its first category.
 * @param {Tree} tree
 * @param {Quantity} quantity
 * @returns {QuestionForm}
 */
export function questionOn(tree, { number, flags, isWhole }) {
  if (number === undefined) return { terms: [[flags[0].feature, 1]], threshold: 0.5, below: false };
  const mean = tree.rules?.ranges[number][1] ?? 0;
  const threshold = isWhole ? Math.floor(mean) + 0.5 : significant(mean, 2);
  return { terms: [[number, 1]], threshold, below: false };
}

/**
 * A weight of 0 drops the term.
 * @param {Terms} terms
 * @param {number} feature
 * @param {number} weight
 * @returns {Terms}
 */
export function withTerm(terms, feature, weight) {
  const others = terms.filter(([used]) => used !== feature);
  return weight ? [...others, [feature, weight]] : others;
}

/**
 * @param {Tree} tree
 * @param {number} feature
 * @param {number} usual The sum that takes the term usually varies by this much.
 */
export const firstWeight = (tree, feature, usual) =>
  significant((NUDGE * (usual || 1)) / (tree.spread[feature] || 1), 1);

/**
 * An option takes a place in a leaf's order of moves. Without one, the order ends there.
 * @param {number[]} order
 * @param {number} place
 * @param {number | undefined} option
 */
export function withOption(order, place, option) {
  if (option === undefined) return order.slice(0, place);
  const others = (/** @type {number[]} */ part) => part.filter((own) => own !== option);
  return [...others(order.slice(0, place)), option, ...others(order.slice(place + 1))];
}

/**
 * The revision is undefined if the question would stay as it is.
 * @param {number} node
 * @param {(form: QuestionForm) => QuestionForm} change
 */
export const changingQuestion = (node, change) => (/** @type {TreeForms} */ forms) => {
  const before = forms.questions[node];
  const question = before && change(before);
  if (JSON.stringify(question) === JSON.stringify(before)) return undefined;
  return /** @type {const} */ ({ do: "ask", node, question });
};

/**
 * The same answers lead to this node of another tree, as far as that one goes.
 * @param {Pick<Tree, "children">} before
 * @param {Pick<Tree, "children">} after
 * @param {number} node
 * @returns {number}
 */
export function sameSpot(before, after, node) {
  const parent = before.children.findIndex((pair) => pair.includes(node));
  if (parent < 0) return 0;
  const above = sameSpot(before, after, parent);
  return after.children[above]?.[before.children[parent].indexOf(node)] ?? above;
}
