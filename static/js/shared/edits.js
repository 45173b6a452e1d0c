// A game's list of edits. It knows nothing of the page.

/** @import { Edit, Meddling } from "./messages.js" */

/** @type {Meddling} */
export const UNTOUCHED = { action: null, mode: null, forced: [], erased: [], held: [] };

/**
 * @param {unknown} a
 * @param {unknown} b
 */
export const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/**
 * With a change from `step` on. Later edits belong to a game that no longer comes about.
 * @param {Edit[]} edits
 * @param {number} step
 * @param {Partial<Meddling>} change
 * @returns {Edit[]}
 */
export function edited(edits, step, change) {
  const earlier = edits.filter((edit) => edit.step < step);
  const before = Object.assign({}, UNTOUCHED, ...earlier);
  const wanted = Object.assign({}, ...edits.filter((edit) => edit.step === step), change);
  const news = Object.keys(UNTOUCHED)
    .filter((key) => key in wanted && !same(wanted[key], before[key]))
    .map((key) => [key, wanted[key]]);
  return news.length ? [...earlier, { step, ...Object.fromEntries(news) }] : earlier;
}

/**
 * The first step whose move may differ.
 * @param {Edit[]} one
 * @param {Edit[]} other
 */
export function forkOf(one, other) {
  let i = 0;
  while (i < Math.max(one.length, other.length) && same(one[i], other[i])) i += 1;
  return Math.min(one[i]?.step ?? Infinity, other[i]?.step ?? Infinity);
}

/**
 * With one key's value replaced, or taken out.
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
