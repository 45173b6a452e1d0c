// These commands check a rule, list it with the tree, and go to the state that breaks it.

/** @import { ViewerContext } from "../context.js" */

/**
 * The result says why the rule cannot be checked, and is empty if it can.
 * @param {ViewerContext} context
 * @param {string} rule
 */
export async function checkRule({ store, player, drafting, visit, selectNode }, rule) {
  const { treeId } = store.state;
  player.pause();
  store.set({ isChecking: true });
  const verdict = await player.ask("check", { rule });
  store.set({ isChecking: false });
  const [proof, { model, tree }] = [verdict?.proof, store.state];
  if (!proof || !model || !tree || treeId !== store.state.treeId) return verdict?.fault ?? "";
  if (!model.requirements.includes(rule)) await drafting.revise(() => ({ do: "add rule", rule }));
  if (proof.holds) return "";

  const node = tree.inner + (proof.leaf ?? 0);
  if (proof.seed !== null && proof.step !== null) {
    const edits = model.mode === "hard" ? [] : [{ step: 0, mode: "hard" }];
    await visit({ seed: proof.seed, step: proof.step, edits, node });
  } else {
    await player.suppose({ rule });
    selectNode(node);
  }
  const { frame } = store.state;
  if (frame && verdict) store.set({ shownBreach: { verdict, frame } });
  return "";
}
