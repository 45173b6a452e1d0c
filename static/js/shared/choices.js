// A move is one action, an option for each of several choices, or continuous controls.
// Scores, logits and masks hold all options side by side, as `model.actions` does.

/** @import { Frame, Model } from "./messages.js" */

/**
 * Each list holds the places of one choice's options. Plain actions are a single choice.
 * @param {Model} model
 * @returns {number[][]}
 */
export function optionGroups({ actions, bounds, choices }) {
  if (bounds.length) return [];
  if (!choices?.length) return [[...actions.keys()]];
  let place = 0;
  return choices.map(({ options }) => options.map(() => place++));
}

/**
 * These are the places of the options that a move takes. Controls take none.
 * @param {Model} model
 * @param {Frame["action"] | null | undefined} move
 */
export function placesOf(model, move) {
  if (move === null || move === undefined) return [];
  const made = [move].flat();
  return optionGroups(model).map((group, choice) => group[made[choice]]);
}

/**
 * Each choice's options come in the order of their values, the best first.
 * @param {Model} model
 * @param {number[]} values
 */
export const rankedOptions = (model, values) =>
  optionGroups(model).map((group) => group.sort((a, b) => values[b] - values[a]));

/**
 * An option's own word leaves out the name of its choice.
 * @param {Model} model
 * @param {number} place
 */
export const optionWord = ({ actions, choices }, place) =>
  choices?.flatMap(({ options }) => options)[place] ?? actions[place].name;
