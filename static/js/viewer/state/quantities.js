// A tree sees a category as one flag for each of its values. People see one quantity.

/** @import { Feature, Interventions } from "../../shared/messages.js" */

/**
 * @typedef {object} Quantity It has a number, flags, or both for the same whole values.
 * @property {string} name
 * @property {string} unit
 * @property {boolean} isWhole
 * @property {number} [number] This feature holds its value.
 * @property {{feature: number, label: string}[]} flags
 * @property {number[]} features These are its number and its flags.
 */

/**
 * @param {Feature[]} features
 * @returns {Quantity[]}
 */
export function quantitiesOf(features) {
  /** @type {Quantity[]} */
  const quantities = [];
  features.forEach(({ name, unit = "", whole, group, label = "" }, feature) => {
    if (!group || quantities.at(-1)?.name !== group) {
      const isWhole = Boolean(whole);
      quantities.push({ name: group ?? name, unit, isWhole, flags: [], features: [] });
    }
    const quantity = quantities[quantities.length - 1];
    quantity.features.push(feature);
    if (group) quantity.flags.push({ feature, label });
    else quantity.number = feature;
  });
  return quantities;
}

/**
 * Only a category or a whole number has an exact text. Before a game began there is no category.
 * @param {Quantity} quantity
 * @param {number[]} state
 */
export function exactText({ number, flags, isWhole }, state) {
  if (flags.length) return flags.find(({ feature }) => state[feature] > 0.5)?.label ?? "none";
  return isWhole && number !== undefined ? `${state[number]}`.replace("-", "−") : undefined;
}

/**
 * A category is held by all its flags, and by its number if it has one.
 * @param {Interventions["held"]} held
 * @param {Quantity} quantity
 * @param {number | undefined} category This counts its flags. Without one, it is let go.
 * @returns {Interventions["held"]}
 */
export function withCategory(held, { number, flags, features }, category) {
  const others = held.filter(([feature]) => !features.includes(feature));
  if (category === undefined) return others;
  for (const [place, { feature }] of flags.entries()) others.push([feature, +(place === category)]);
  if (number !== undefined) others.push([number, Number(flags[category].label)]);
  return others.sort((a, b) => a[0] - b[0]);
}
