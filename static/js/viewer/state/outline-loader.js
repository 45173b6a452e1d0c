// The loader has the server play each branch ahead, for the timeline and the table of branches.

/** @import { Outline } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */
/** @import { Branch } from "./branches.js" */
/** @import { ViewerState } from "./viewer-state.js" */

import { sleep } from "../../shared/sleep.js";
import { extendOutline, firstUnknownStep, keepOutline } from "./branches.js";

const STEPS_AHEAD = 20_000;
const LAST_STEP = 100_000;
const STORE_EVERY_MS = 400;
const RETRY_MS = 1000;
const NOTHING_NEW_MS = 100;

/**
 * During manual play the future is not yet made, and the other branches wait.
 * @param {ViewerState} state
 */
export function missingOutline({ model, frame, branches: { all, current }, isManual }) {
  if (!frame || model?.images) return undefined;
  const ahead = STEPS_AHEAD * (1 + Math.round(frame.step / STEPS_AHEAD));
  const until = Math.min(isManual ? frame.step - 1 : ahead, LAST_STEP);
  const candidates = isManual ? [current] : [current, ...all];
  const branch = candidates.find(({ outline }) => lacksSteps(outline, until));
  return branch && { branch, until };
}

/** @type {(outline: Outline, until: number) => boolean} */
const lacksSteps = (outline, until) => !outline.over && firstUnknownStep(outline) <= until;

/** @type {Panel} */
export function mountOutlineLoader({ store, player, watch }) {
  let isBusy = false;

  watch(["branches", "frame", "isManual"], async () => {
    if (isBusy) return;
    isBusy = true;
    let deadline = 0;
    for (let next = missingOutline(store.state); next; next = missingOutline(store.state)) {
      const asked = store.state;
      const outline = await fetchSteps(next.branch, next.until, deadline);
      // The tab goes on while the server plays ahead, and may have left that game.
      const { branches, plotted } = store.state;
      if (branches.game === asked.branches.game && plotted === asked.plotted)
        store.set({ branches: keepOutline(branches, next.branch, outline) });
      deadline = performance.now() + STORE_EVERY_MS;
    }
    isBusy = false;
  });

  /**
   * Replies gather until the deadline, because each change of an outline repaints the timeline.
   * @param {Branch} branch
   * @param {number} until
   * @param {number} deadline
   */
  async function fetchSteps(branch, until, deadline) {
    const isWanted = () => missingOutline(store.state)?.branch === branch;
    const { plotted } = store.state;
    let { outline } = branch;
    do {
      const request = { step: firstUnknownStep(outline), until, edits: branch.edits, plotted };
      const more = await player.ask("outline", ({ frame }) =>
        isWanted() ? { seed: frame.seed, ...request } : undefined,
      );
      if (more) outline = extendOutline(outline, more);
      if (!more?.scores.length && !outline.over && isWanted())
        await sleep(more ? NOTHING_NEW_MS : RETRY_MS);
    } while (isWanted() && lacksSteps(outline, until) && performance.now() < deadline);
    return outline;
  }
}
