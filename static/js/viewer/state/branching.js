// These commands copy the current branch, and switch between branches.

/** @import { ViewerContext } from "../context.js" */

import { chooseBranch, withCopy } from "./branches.js";

/**
 * The game stays at its step.
 * @param {Pick<ViewerContext, "store" | "visit">} context
 * @param {number} number
 */
export async function switchToBranch({ store, visit }, number) {
  const { frame, branches, node = null } = store.state;
  const branch = branches.all.find((each) => each.number === number);
  if (!frame || !branch) return;
  await visit({ seed: frame.seed, step: frame.step, edits: branch.edits, node });
  store.set({ branches: chooseBranch(store.state.branches, number) });
}

/** @param {Pick<ViewerContext, "store" | "visit">} context */
export async function branchHere(context) {
  const { frame, branches: before } = context.store.state;
  if (!frame) return;
  const branches = withCopy(before, frame.step);
  context.store.set({ branches });
  await switchToBranch(context, branches.all[branches.all.length - 1].number);
}
