// A branch is one way that a seed's game has gone, with the outline of its steps.

/** @import { Position } from "../../shared/episode-player.js" */
/** @import { Edit, Model, Outline } from "../../shared/messages.js" */

import { deepEqual } from "../../shared/deep-equal.js";
import { editsThrough, firstDifference, inForce } from "../../shared/edits.js";

/**
 * @typedef {object} Branch
 * @property {number} number The original game is 0.
 * @property {Edit[]} edits
 * @property {number} from The branch leaves the original at this step.
 * @property {Outline} outline
 * @property {boolean} [isCopy] It was made to be changed from that step on, and is not yet.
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
 * A change goes on in the current branch, unless it would overwrite what that one did later.
 * Edits that are recalled are another game's, and never overwrite a branch.
 * @param {Branches} before
 * @param {Pick<Position, "model" | "frame" | "edits" | "isRecalled"> & {isManual: boolean}} position
 * @returns {Branches}
 */
export function followEdits(before, { model, frame, edits, isRecalled, isManual }) {
  const game = `${model.summary.id} ${model.recording?.clip} ${frame.seed}`;
  const branches =
    game === before.game ? before : startBranches(game, model.recording ? edits : []);
  const { all, current } = branches;
  if (deepEqual(edits, current.edits)) return branches;
  const twin = all.find((branch) => deepEqual(branch.edits, edits));
  if (isRecalled) {
    return twin ? { ...branches, current: twin } : addBranch(branches, edits, edits[0]?.step ?? 0);
  }
  const fork = firstDifference(edits, current.edits);
  if (!(current.isCopy && fork >= current.from)) {
    // A drive may pass through another branch's moves, and must not go on in that branch.
    if (twin && !isManual) return { ...branches, current: twin };
    if (!current.number || overwrites(edits, current, fork))
      return addBranch(branches, edits, fork);
  }
  const [from, outline] = [Math.min(current.from, fork), outlineBefore(current.outline, fork)];
  return updateBranch(branches, current, { edits, from, outline, isCopy: false });
}

/**
 * @param {Edit[]} edits
 * @param {Branch} branch
 * @param {number} fork
 */
function overwrites(edits, branch, fork) {
  // A user's move is ended by an edit at the next step, so it counts as a later change.
  const [own, wanted] = [branch.edits, edits].map((each) => ({
    move: inForce(each, fork).action,
    later: each.filter(({ step }) => step > fork),
  }));
  return own.later.length > 0 && !deepEqual(own, wanted);
}

/**
 * The new branch becomes the current one. If there are too many, the oldest other one gives way.
 * @param {Branches} branches
 * @param {Edit[]} edits
 * @param {number} from
 * @returns {Branches}
 */
export function addBranch({ game, all, current }, edits, from) {
  const number = all[all.length - 1].number + 1;
  const shared = Math.min(from, firstDifference(edits, current.edits));
  const branch = { number, edits, from, outline: outlineBefore(current.outline, shared) };
  const oldest = all.length > MOST_BRANCHES && all.find((own) => own.number && own !== current);
  return { game, all: [...all.filter((own) => own !== oldest), branch], current: branch };
}

/**
 * The copy comes last. It has all that the current branch did up to this step, and at it.
 * @param {Branches} branches
 * @param {number} step
 * @returns {Branches}
 */
export function withCopy(branches, step) {
  const added = addBranch(branches, editsThrough(branches.current.edits, step), step);
  return { ...updateBranch(added, added.current, { isCopy: true }), current: branches.current };
}

/**
 * Two branches may have the same edits, so the edits alone do not choose one.
 * @param {Branches} branches
 * @param {number} number Nothing changes unless this branch has the current edits.
 * @returns {Branches}
 */
export function chooseBranch(branches, number) {
  const branch = branches.all.find((each) => each.number === number);
  const isPlayed = branch && deepEqual(branch.edits, branches.current.edits);
  return isPlayed ? { ...branches, current: branch } : branches;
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
 * The branch may have changed since its outline was asked for, as it does with each move of the
 * user's. The steps before that change still count.
 * @param {Branches} branches
 * @param {Branch} asked
 * @param {Outline} fetched
 * @returns {Branches}
 */
export function keepOutline(branches, asked, fetched) {
  const branch = branches.all.find(({ number }) => number === asked.number);
  if (!branch || fetched === asked.outline) return branches;
  const fork = firstDifference(asked.edits, branch.edits);
  const outline = fork === Infinity ? fetched : outlineBefore(fetched, fork);
  return updateBranch(branches, branch, { outline });
}

/**
 * @param {Outline} outline
 * @param {Outline} more
 * @returns {Outline}
 */
export function extendOutline(outline, more) {
  if (!more.scores.length)
    return more.over || more.fault ? { ...outline, over: true, fault: more.fault } : outline;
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
