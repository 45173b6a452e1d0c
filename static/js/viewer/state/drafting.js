// A draft is the stored tree and a list of revisions. These commands change that list.

/** @import { Player, Position } from "../../shared/episode-player.js" */
/** @import { Model, Revision, TreeForms } from "../../shared/messages.js" */
/** @import { Store } from "../../shared/store.js" */
/** @import { ViewerState } from "./viewer-state.js" */

/** @typedef {(forms: TreeForms) => Revision | undefined} MakeRevision */
/** @typedef {{revisions: Revision[], undone: Revision[]}} Rewrite */
/** @typedef {{make?: MakeRevision, revised?: Model, step?: number}} Gesture It begins empty. */

/** @param {Model | undefined} model */
export const revisionsOf = (model) => model?.draft?.revisions ?? [];

/**
 * A draft that only has other rules plays as the stored tree does.
 * @param {Model} model
 */
export const isChanged = ({ draft, summary }) => Boolean(draft && draft.parent !== summary.id);

/**
 * @param {Store<ViewerState>} store
 * @param {Player} player
 */
export function createDrafting(store, player) {
  /**
   * The result says whether the server took the new list.
   * @param {(at: Position, undone: Revision[]) => Rewrite | undefined} change
   * @param {Gesture} [gesture]
   */
  async function rewrite(change, gesture = {}) {
    const isTaken = await player.revise(async (at, send) => {
      const wanted = change(at, store.state.undone);
      if (!wanted) return false;
      await send(wanted.revisions, gesture.step ?? at.frame.step);
      gesture.revised = store.state.model;
      store.set({ undone: wanted.undone, proposal: "" });
      return true;
    });
    if (!isTaken) store.set({ refusals: store.state.refusals + 1 });
    return isTaken;
  }

  /** @param {MakeRevision} make It runs in its turn, and so sees all earlier revisions. */
  const revise = (make) =>
    rewrite(({ model }) => {
      const revision = model.forms ? make(model.forms) : undefined;
      return revision && { revisions: [...revisionsOf(model), revision], undone: [] };
    });

  /**
   * All that one gesture does, such as a drag, is one revision. Only its newest value is sent.
   * @param {Gesture} gesture
   * @param {MakeRevision} make
   */
  async function reviseDuring(gesture, make) {
    const isWaiting = Boolean(gesture.make);
    gesture.make = make;
    if (isWaiting) return;
    let hasRun = false;
    await rewrite(({ model, frame }) => {
      const revision = model.forms ? gesture.make?.(model.forms) : undefined;
      [gesture.make, hasRun] = [undefined, true];
      // A threshold that ends the game early must not lose the place for the next one.
      const goesOn = gesture.revised === model;
      if (!goesOn || store.state.isPlaying || !frame.over) gesture.step = frame.step;
      const kept = revisionsOf(model).slice(0, goesOn ? -1 : undefined);
      return revision && { revisions: [...kept, revision], undone: [] };
    }, gesture);
    if (!hasRun) gesture.make = undefined;
  }

  /** @param {number} count The revisions that are taken back can be redone. */
  const takeBack = (count) =>
    rewrite(({ model }, undone) => {
      const all = revisionsOf(model);
      if (!all.length) return undefined;
      return { revisions: all.slice(0, -count), undone: [...all.slice(-count), ...undone] };
    });

  return {
    revise,
    reviseDuring,
    undo: () => takeBack(1),
    discard: () => takeBack(Number.POSITIVE_INFINITY),
    redo: () =>
      rewrite(
        ({ model }, [next, ...undone]) =>
          next && { revisions: [...revisionsOf(model), next], undone },
      ),
    /** @param {Revision[]} revisions */
    restore: (revisions) => rewrite(() => ({ revisions, undone: [] })),
  };
}
