// An edit is a user's change to a game, and holds from its step on.

/** @import { Edit, Interventions } from "./messages.js" */

import { deepEqual } from "./deep-equal.js";

/** @type {Interventions} */
export const NO_EDITS = { action: null, mode: null, forced: [], erased: [], held: [] };
const FIELDS = /** @type {(keyof Interventions)[]} */ (Object.keys(NO_EDITS));

/**
 * @param {Edit[]} edits
 * @param {number} step
 * @returns {Interventions}
 */
export const inForce = (edits, step) =>
  Object.assign({}, NO_EDITS, ...edits.filter((edit) => edit.step <= step));

/**
 * The later edits are dropped. A run of the user's moves that one of them ended now ends here.
 * @param {Edit[]} edits
 * @param {number} step
 * @returns {Edit[]}
 */
export function editsThrough(edits, step) {
  const kept = edits.filter((edit) => edit.step <= step);
  const wasEnded = edits.slice(kept.length).some((edit) => "action" in edit);
  const isOpen = wasEnded && inForce(kept, step).action !== null;
  return isOpen ? [...kept, { step: step + 1, action: null }] : kept;
}

/**
 * The change holds from `step` on. Later edits are dropped, as their game no longer comes about.
 * A change to what is in force already leaves that game as it is, and so drops nothing.
 * @param {Edit[]} edits
 * @param {number} step
 * @param {Partial<Interventions>} change
 * @returns {Edit[]}
 */
export function withEdit(edits, step, change) {
  const [before, now] = [inForce(edits, step - 1), inForce(edits, step)];
  const wanted = { ...now, ...change };
  if (deepEqual(wanted, now)) return edits;
  const changed = FIELDS.filter((key) => !deepEqual(wanted[key], before[key]));
  const here = { step, ...Object.fromEntries(changed.map((key) => [key, wanted[key]])) };
  const earlier = edits.filter((edit) => edit.step < step);
  const later = edits.filter((edit) => edit.step > step);
  return editsThrough([...earlier, ...(changed.length ? [here] : []), ...later], step);
}

/**
 * A user's move lasts one step, and the model plays on from the next. So the edits are a whole game
 * at any time, and a link, a bookmark or a branch may copy them while the user drives.
 * @param {Edit[]} edits
 * @param {number} step
 * @param {Interventions["action"]} action
 * @returns {Edit[]}
 */
export function withMove(edits, step, action) {
  if (deepEqual(action, inForce(edits, step).action)) return edits;
  const moved = withEdit(edits, step, { action }).filter((edit) => edit.step <= step);
  return [...moved, { step: step + 1, action: null }];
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
