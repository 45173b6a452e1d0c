// Two models play one seed, step for step. This module holds the race's state and its arithmetic.

/** @import { Position } from "../shared/episode-player.js" */
/** @import { Frame, Summary } from "../shared/messages.js" */

import { isAtEnd } from "../shared/episode-player.js";
import { formatScore } from "../shared/format.js";

/**
 * @typedef {object} RaceState
 * @property {Summary[]} models These models can race.
 * @property {string[]} refs The left and the right side play these models.
 * @property {number} seed
 * @property {number} stepsPerSecond
 * @property {boolean} isRacing
 * @property {Position[]} positions Both sides are stored together, so that they show one step.
 * @property {number[][]} scores Each side has a score for each step so far.
 * @property {(number[] | undefined)[]} plotted A side that draws nothing plots these features.
 * @property {number[][][]} courses Each such side has their values and its move for each step.
 * @property {string} notice
 */

/** The score's curve and the plots share one axis of time, which is at least this long. */
export const FEWEST_STEPS = 100;
export const SIDES = ["left", "right"];
const USUAL_LEFT = "gallery/pong-tree";

/**
 * A model's rival is its oracle, or else another model of the same game.
 * @param {Summary[]} models
 * @param {string} ref
 */
export function rivalOf(models, ref) {
  const own = models.find((model) => model.ref === ref);
  const other = models.find((model) => model !== own && model.game === own?.game);
  return own?.oracle ?? other?.ref ?? own?.ref ?? "";
}

/**
 * A tree of a search's front is in no list. It can race if a link names it.
 * @param {Summary[]} models
 * @param {string[]} refs
 * @returns {Summary[]}
 */
export const frontTreesAmong = (models, refs) =>
  [...new Set(refs)].flatMap((ref) => {
    const home = models.find((model) => ref.startsWith(`${model.ref}@`));
    return home ? [{ ...home, ref, leaves: undefined }] : [];
  });

/**
 * A side whose model is unknown gets its usual one, and `unknown` names what was asked for.
 * @param {Summary[]} models
 * @param {URLSearchParams} query
 */
export function chooseSides(models, query) {
  /** @type {string[]} */
  const refs = [];
  let unknown = "";
  for (const side of SIDES) {
    const usual = refs.length ? rivalOf(models, refs[0]) : USUAL_LEFT;
    const wanted = query.get(side) ?? usual;
    const isKnown = models.some(({ ref }) => ref === wanted);
    if (!isKnown) unknown = wanted;
    refs.push(isKnown ? wanted : usual);
  }
  return { refs, unknown };
}

/**
 * Steps that were skipped get the score of the frame that ended the skip.
 * @param {number[]} scores
 * @param {Pick<Frame, "step" | "score">} frame
 * @returns {number[]}
 */
export function withScore(scores, { step, score }) {
  return scores.concat(Array(Math.max(0, step + 1 - scores.length)).fill(score));
}

/** @param {Position[]} positions */
export const isRaceOver = (positions) => positions.length > 0 && positions.every(isAtEnd);

/**
 * The result says why the two scores cannot be compared, and is empty if they can.
 * @param {Position[]} positions
 */
function whyNoContest([left, right]) {
  const [one, other] = [left.model, right.model];
  const idle = [one, other].find(({ replay }) => replay);
  if (idle) return `${idle.summary.name} has no game to play here`;
  if (one.summary.game !== other.summary.game)
    return `${one.summary.game} and ${other.summary.game} are different games`;
  if (one.game_id !== other.game_id) return `they play ${one.summary.game} under different rules`;
  return "";
}

/** @param {Position[]} positions */
export const isContest = (positions) => !whyNoContest(positions);

/** @param {Pick<RaceState, "positions" | "scores">} state */
export function describeStanding({ positions, scores }) {
  const step = (Math.max(...scores.map(({ length }) => length)) - 1).toLocaleString("en");
  if (!isContest(positions)) return `Step ${step}: ${whyNoContest(positions)}, so neither wins.`;
  const lead = (scores[0].at(-1) ?? 0) - (scores[1].at(-1) ?? 0);
  const summaries = positions.map(({ model }) => model.summary);
  const { name, ref } = summaries[Number(lead < 0)];
  const leader = summaries[0].name === summaries[1].name ? ref : name;
  const standing = lead
    ? `${leader} ${isRaceOver(positions) ? "wins" : "leads"} by ${formatScore(Math.abs(lead))}`
    : "They are level";
  return `Step ${step}: ${standing}.`;
}
