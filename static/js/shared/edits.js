// An edit is a user's change to a game, and holds from its step on.

/** @import { Edit, Interventions } from "./messages.js" */

import { deepEqual } from "./deep-equal.js";

/** @type {Interventions} */
export const NO_EDITS = { action: null, mode: null, forced: [], erased: [], held: [] };

/**
 * The change holds from `step` on. Later edits are dropped, as their game no longer comes about.
 * @param {Edit[]} edits
 * @param {number} step
 * @param {Partial<Interventions>} change
 * @returns {Edit[]}
 */
export function withEdit(edits, step, change) {
  const earlier = edits.filter((edit) => edit.step < step);
  const before = Object.assign({}, NO_EDITS, ...earlier);
  const wanted = Object.assign({}, ...edits.filter((edit) => edit.step === step), change);
  const changed = Object.keys(NO_EDITS)
    .filter((key) => key in wanted && !deepEqual(wanted[key], before[key]))
    .map((key) => [key, wanted[key]]);
  return changed.length ? [...earlier, { step, ...Object.fromEntries(changed) }] : earlier;
}

/**
 * The result is the first step whose move may differ.
 * @param {Edit[]} one
 * @param {Edit[]} other
 */
export function firstDifference(one, other) {
  let i = 0;
  while (i < Math.max(one.length, other.length) && deepEqual(one[i], other[i])) i += 1;
  return Math.min(one[i]?.step ?? Infinity, other[i]?.step ?? Infinity);
}

/**
 * The copy has one key's value replaced. An undefined value removes the key.
 * @template Value
 * @param {[number, Value][]} pairs
 * @param {number} key
 * @param {Value | undefined} value
 * @returns {[number, Value][]}
 */
export function withPair(pairs, key, value) {
  const others = pairs.filter(([other]) => other !== key);
  if (value !== undefined) others.push([key, value]);
  return others.sort((a, b) => a[0] - b[0]);
}
