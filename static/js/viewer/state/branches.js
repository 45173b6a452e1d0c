// A branch is one way that a seed's game has gone, with the outline of its steps.

/** @import { Position } from "../../shared/episode-player.js" */
/** @import { Edit, Model, Outline } from "../../shared/messages.js" */

import { deepEqual } from "../../shared/deep-equal.js";
import { firstDifference } from "../../shared/edits.js";

/**
 * @typedef {object} Branch
 * @property {number} number The original game is 0.
 * @property {Edit[]} edits
 * @property {number} from The branch leaves the original at this step.
 * @property {Outline} outline
 */

/**
 * @typedef {object} Branches
 * @property {string} game This tells apart models, clips and seeds.
 * @property {Branch[]} all The original comes first, and the newest last.
 * @property {Branch} current
 */

const MOST_BRANCHES = 6;
const COLUMNS = /** @type {const} */ ([
  "scores",
  "confidence",
  "leaves",
  "differs",
  "checksums",
  "plotted",
]);
/** @type {Outline} */
const EMPTY_OUTLINE = {
  first: 0,
  scores: [],
  confidence: [],
  leaves: [],
  differs: [],
  highlights: [],
  over: false,
  checksums: [],
  fault: "",
  plotted: [],
};

/** @param {Branch} branch */
export const branchName = ({ number }) => (number ? `Branch ${number}` : "Original");

/** @param {Outline} outline */
export const firstUnknownStep = ({ first, scores }) => first + scores.length;

/**
 * The timeline runs from its first step to the last that is known of any branch.
 * @param {Model} model
 * @param {Branches} branches
 * @param {number} now
 */
export function timelineSpan({ recording }, { all }, now) {
  const first = recording?.first ?? 0;
  const ends = all.map(({ outline }) => firstUnknownStep(outline) - 1);
  return [first, Math.max(first + 1, now, ...ends)];
}

/**
 * Each outline is to be asked for again, as it lacks a feature that is now plotted.
 * @param {Branches} branches
 * @returns {Branches}
 */
export function withoutOutlines({ game, all, current }) {
  const emptied = all.map((branch) => ({ ...branch, outline: EMPTY_OUTLINE }));
  return { game, all: emptied, current: emptied[all.indexOf(current)] };
}

/**
 * @param {string} game
 * @param {Edit[]} edits
 * @returns {Branches}
 */
export function startBranches(game, edits) {
  const current = { number: 0, edits, from: 0, outline: EMPTY_OUTLINE };
  return { game, all: [current], current };
}

/**
 * An edit goes on in the current branch, unless it would overwrite what that one did later.
 * @param {Branches} before
 * @param {Pick<Position, "model" | "frame" | "edits">} position
 * @returns {Branches}
 */
export function followEdits(before, { model, frame, edits }) {
  const game = `${model.summary.id} ${model.recording?.clip} ${frame.seed}`;
  const branches =
    game === before.game ? before : startBranches(game, model.recording ? edits : []);
  const { all, current } = branches;
  if (deepEqual(edits, current.edits)) return branches;
  const twin = all.find((branch) => deepEqual(branch.edits, edits));
  if (twin) return { ...branches, current: twin };
  const fork = firstDifference(edits, current.edits);
  if (!current.number || current.edits.some(({ step }) => step > fork)) {
    return addBranch(branches, edits, fork);
  }
  const outline = outlineBefore(current.outline, fork);
  return updateBranch(branches, current, { edits, from: Math.min(current.from, fork), outline });
}

/**
 * The new branch becomes the current one. If there are too many, the oldest gives way.
 * @param {Branches} branches
 * @param {Edit[]} edits
 * @param {number} from
 * @returns {Branches}
 */
export function addBranch({ game, all, current }, edits, from) {
  const number = all[all.length - 1].number + 1;
  const branch = { number, edits, from, outline: outlineBefore(current.outline, from) };
  const kept = all.length > MOST_BRANCHES ? [all[0], ...all.slice(2)] : all;
  return { game, all: [...kept, branch], current: branch };
}

/**
 * Nothing changes if the branch has been replaced or dropped meanwhile.
 * @param {Branches} branches
 * @param {Branch} branch
 * @param {Partial<Branch>} change
 * @returns {Branches}
 */
export function updateBranch(branches, branch, change) {
  const { game, all, current } = branches;
  if (!all.includes(branch)) return branches;
  const updated = { ...branch, ...change };
  return {
    game,
    all: all.map((each) => (each === branch ? updated : each)),
    current: current === branch ? updated : current,
  };
}

/**
 * @param {Outline} outline
 * @param {Outline} more
 * @returns {Outline}
 */
export function extendOutline(outline, more) {
  if (!more.scores.length)
    return more.fault ? { ...outline, over: true, fault: more.fault } : outline;
  const joined = COLUMNS.map((column) => [column, [...outline[column], ...more[column]]]);
  const first = outline.scores.length ? outline.first : more.first;
  return { ...more, first, ...Object.fromEntries(joined) };
}

/**
 * @param {Outline} outline
 * @param {number} fork
 * @returns {Outline}
 */
function outlineBefore(outline, fork) {
  const cut = COLUMNS.map((column) => [column, outline[column].slice(0, fork)]);
  const highlights = outline.highlights.filter(({ step }) => step < fork);
  return { ...outline, ...Object.fromEntries(cut), highlights, over: false, fault: "" };
}
