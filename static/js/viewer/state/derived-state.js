// Some fields of the viewer's state follow from others. The store applies this to each change.

/** @import { LoadedState, ViewerState } from "./viewer-state.js" */

import { deepEqual } from "../../shared/deep-equal.js";
import { storedId } from "../../shared/episode-player.js";
import { usualSpeed } from "../../shared/pace.js";
import { usualFeatures } from "../../shared/plotted-features.js";
import { leadingFeatures } from "../tree/decision-regions.js";
import { closestCall, inputsOf, Tree } from "../tree/tree.js";
import { WeightMaps } from "../tree/weight-maps.js";
import { followEdits, withoutOutlines } from "./branches.js";
import { sameSpot } from "./node-forms.js";
import { timelineMarks } from "./timeline-marks.js";
import { isLoaded } from "./viewer-state.js";

/**
 * A derived value keeps its identity while it is equal, so that its watchers stay idle.
 * @param {ViewerState} next The store made this copy, so it may be changed in place.
 * @param {ViewerState} previous
 * @returns {ViewerState}
 */
export function deriveState(next, previous) {
  if (!isLoaded(next)) return next;
  /** @param {(keyof ViewerState)[]} keys */
  const changed = (...keys) => keys.some((key) => next[key] !== previous[key]);
  const { model, marks, frame } = next;

  if (storedId(model) !== previous.modelId) Object.assign(next, stateForNewModel(next));
  else if (model.summary.id !== previous.treeId) Object.assign(next, stateForRevision(next));
  else if (changed("marks") && model.tree && !deepEqual(marks.names, next.tree?.names)) {
    next.tree = new Tree(model, model.tree, marks.names);
  }
  if (changed("model")) next.onlyMistakes = false;
  if (changed("treeId")) next.trial = next.shownBreach = undefined;
  if (changed("treeId") || !deepEqual(model.requirements, previous.model?.requirements))
    next.verdicts = undefined;
  if (!frame.supposed) next.isPictured = Boolean(frame.png);
  const hasPlots = model.features.length > 0 && (next.showsPlots || !next.isPictured);
  next.plotted = hasPlots ? next.chosenFeatures : undefined;
  if (next.plotted && changed("plotted")) next.branches = withoutOutlines(next.branches);
  if (changed("model")) next.reading = keepIfEqual(next.reading, model.reading ?? undefined);
  if (frame.over) next.isManual = false;
  if (changed("frame")) next.activeEdits = keepIfEqual(next.activeEdits, frame.meddling);

  if (next.followsClosestCall && frame.route) next.node = closestCall(frame.route) ?? 0;
  if (next.node !== undefined && !next.tree?.has(next.node)) next.node = undefined;
  if (next.node !== undefined && !next.tree?.isLeaf(next.node)) next.forcedQuestion = next.node;
  if (changed("reading")) next.captions = keepIfEqual(next.captions, next.reading?.captions ?? []);
  if (changed("tree", "node", "frame"))
    next.leafLogits = keepIfEqual(next.leafLogits, leafLogits(next));

  next.branches = followEdits(next.branches, next);
  if (changed("branches", "frame")) next.hasDrifted ||= differsFromOutline(next);
  if (changed("branches", "marks"))
    next.timelineMarks = keepIfEqual(next.timelineMarks, timelineMarks(next));
  return next;
}

/**
 * A revision may number the nodes anew, so the user's choices keep their places in the tree.
 * @param {LoadedState} state
 * @returns {Partial<ViewerState>}
 */
function stateForRevision({ model, marks, tree: before, node, folded }) {
  if (!before || !model.tree) return {};
  const tree = new Tree(model, model.tree, marks.names);
  const moved = (/** @type {number} */ own) => sameSpot(before, tree, own);
  return {
    treeId: model.summary.id,
    tree,
    node: node === undefined ? undefined : moved(node),
    folded: new Set([...folded].map(moved).filter((own) => !tree.isLeaf(own))),
    forcedQuestion: 0,
    rival: undefined,
    hasDrifted: false,
  };
}

/**
 * Choices that name a part of one model mean nothing in another.
 * @param {LoadedState} state
 * @returns {Partial<ViewerState>}
 */
function stateForNewModel(state) {
  const { model, marks } = state;
  const tree = model.tree ? new Tree(model, model.tree, marks.names) : undefined;
  const [across = 0, up = across] = leadingFeatures(model, tree);
  return {
    modelId: storedId(model),
    treeId: model.summary.id,
    undone: [],
    proposal: "",
    ruleFault: undefined,
    chosenFeatures: usualFeatures(model),
    tree,
    maps: tree && model.pixels ? new WeightMaps(tree, model.pixels) : undefined,
    folded: new Set(),
    node: undefined,
    leafAction: undefined,
    forcedQuestion: 0,
    rival: undefined,
    plane: undefined,
    stateSpace: undefined,
    plotFeatures: [across, up],
    plotControl: 0,
    stepsPerSecond: usualSpeed(model),
    isManual: false,
    isErasing: false,
    hasDrifted: false,
  };
}

/**
 * The timeline comes from a second game of the same seed, which must show the same frames.
 * @param {LoadedState} state
 */
function differsFromOutline({ frame, branches }) {
  const { checksums, first, over, fault } = branches.current.outline;
  if (!checksums.length || frame.supposed) return false;
  const known = checksums[frame.step - first];
  return known === undefined ? over && !fault : known !== frame.checksum;
}

/** @param {LoadedState} state */
function leafLogits({ tree, node, frame }) {
  if (node === undefined || !tree?.isLeaf(node) || tree.isContinuous) return undefined;
  return tree.logitsOf(node, inputsOf(frame));
}

/** @type {<Value>(old: Value, fresh: Value) => Value} */
const keepIfEqual = (old, fresh) => (deepEqual(old, fresh) ? old : fresh);
