// These functions turn numbers, features and moves into text.

/** @import { Feature, Frame, Model, Summary } from "./messages.js" */

import { placesOf } from "./choices.js";

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const SMALL_NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const TINY_NUMBERS = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

/** @param {number} share */
export const formatPercent = (share) => `${Math.round(100 * share)}\u00a0%`;

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export const formatCount = (count, one, many) =>
  `${NUMBERS.format(count)} ${count === 1 ? one : many}`;

/**
 * A tree's size reads as "2 leaves, 7 numbers". Any other kind of model has none.
 * @param {Summary} summary
 */
export function formatSize({ leaves, complexity }) {
  if (!leaves || !complexity) return "";
  const numbers = formatCount(complexity.numbers, "number", "numbers");
  return `${formatCount(leaves, "leaf", "leaves")}, ${numbers}`;
}

/**
 * A list of models gives each tree's size after its name.
 * @param {string} name
 * @param {Summary} summary
 */
export const formatChoice = (name, summary) =>
  [name, formatSize(summary)].filter(Boolean).join(" · ");

/**
 * The text has enough decimals to tell apart numbers of the usual size.
 * @param {number} value
 * @param {number} [usual]
 */
export function formatNumber(value, usual) {
  const places = usual ? Math.ceil(1.5 - Math.log10(usual)) : 3;
  const text = value.toFixed(Math.min(Math.max(places, 0), 12));
  return text.replace("-", Number(text) ? "−" : "");
}

/** @param {number} score A game that pays at most 1 needs more places. */
export function formatScore(score) {
  const size = Math.abs(score);
  if (size < 1e-9) return "0";
  const numbers = size < 0.01 ? TINY_NUMBERS : size < 1 ? SMALL_NUMBERS : NUMBERS;
  return numbers.format(score).replace("-", "−");
}

/** @param {Pick<Feature, "name" | "unit">} feature */
export function formatFeature({ name, unit }) {
  return unit ? `${name} (${unit})` : name;
}

/**
 * @param {Model} model
 * @param {Frame["action"]} action
 */
export function formatMove({ actions, bounds, choices }, action) {
  if (!Array.isArray(action)) return actions[action].name;
  if (choices?.length && choices.every(({ options }) => `${options}` === "off,on")) {
    const on = choices.filter((_, choice) => action[choice]);
    return on.map(({ name }) => name).join(", ") || "all off";
  }
  if (choices?.length) return choices.map(({ options }, i) => options[action[i]]).join(", ");
  const coarse = action.length > 2 ? 10 : 1;
  const values = action.map((value, i) =>
    formatNumber(value, (coarse * (bounds[i][1] - bounds[i][0])) / 2),
  );
  return values.length > 1 ? values.join(", ") : `${actions[0].name} ${values[0]}`;
}

/**
 * The long form of a move names each of its choices or controls.
 * @param {Model} model
 * @param {Frame["action"]} action
 */
export function spellMove(model, action) {
  const { actions, bounds } = model;
  const parts = bounds.length
    ? [action].flat().map((value, i) => `${actions[i].name} = ${value.toFixed(2)}`)
    : placesOf(model, action).map((place) => actions[place].name);
  return parts.join(", ");
}
