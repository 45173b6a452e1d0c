// These functions choose the features that are plotted against time, and the span of each plot.

/** @import { Model } from "./messages.js" */

/** The server sends no more than this. */
export const MOST_PLOTTED = 8;
const USUAL_COUNT = 3;

/**
 * The features that a tree asks about come first, from its root down. Flags make poor curves.
 * @param {Model} model
 */
export function usualFeatures({ features, forms }) {
  const asked = forms?.questions.flatMap(({ terms }) => terms.map(([feature]) => feature)) ?? [];
  const numbers = [...new Set([...asked, ...features.keys()])].filter((i) => !features[i].group);
  return numbers.slice(0, USUAL_COUNT).sort((a, b) => a - b);
}

/**
 * A question that asks about one feature alone has its threshold on that feature's plot.
 * @param {Model} model
 * @param {number} feature
 */
export const thresholdsOn = ({ forms }, feature) =>
  (forms?.questions ?? [])
    .filter(({ terms }) => terms.length === 1 && terms[0][0] === feature)
    .map(({ terms, threshold }) => threshold / terms[0][1]);

/**
 * @param {number[]} values
 * @returns {[number, number]}
 */
export const extentOf = (values) => [
  values.reduce((a, b) => Math.min(a, b), values[0] ?? 0),
  values.reduce((a, b) => Math.max(a, b), values[0] ?? 0),
];

/**
 * A menu offers each feature that is not yet plotted.
 * @param {HTMLSelectElement} menu
 * @param {Model} model
 * @param {number[]} plotted
 */
export function offerOthers(menu, { features }, plotted) {
  const others = [...features.keys()].filter((feature) => !plotted.includes(feature));
  const options = others.map((feature) => new Option(features[feature].name, `${feature}`));
  menu.replaceChildren(new Option("Plot another feature…", ""), ...options);
  menu.hidden = !others.length || plotted.length >= MOST_PLOTTED;
}
