// A game opens at a pace that a person can follow.

/** @import { Model } from "./messages.js" */

import { isAtari } from "./is-atari.js";

/** A game of fewer steps than the first number plays at the second, in steps a second. */
const PACES = [
  [4, 1],
  [16, 2],
  [40, 5],
  [60, 15],
];

/**
 * Where all is categories and whole numbers, each step is a turn of its own.
 * @param {Model} model
 */
export const isTurnBased = ({ features, summary }) =>
  !summary.objects && features.length > 0 && features.every(({ whole }) => whole);

/**
 * Games of a few steps, such as hands of cards, follow each other by themselves.
 * @param {Model} model
 */
export const playsOn = ({ game_steps }) => (game_steps ?? Infinity) < PACES[0][0];

/**
 * The speed is in steps a second. An Atari game's step is four frames, and other steps are shorter.
 * @param {Model | undefined} model
 */
export function usualSpeed(model) {
  if (!model) return 30;
  if (model.images) return 1;
  if (isAtari(model)) return 15;
  const steps = model.game_steps ?? (model.recording?.first === 0 ? model.recording.last : 60);
  const pace = PACES.find(([fewerThan]) => steps < fewerThan)?.[1] ?? 30;
  return isTurnBased(model) ? Math.min(pace, 5) : pace;
}
