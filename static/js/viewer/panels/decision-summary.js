// A sentence gives the reason for each move, and a line gives its complexity.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { isTurnBased } from "../../shared/pace.js";
import { describeComplexity } from "../descriptions.js";

/** @type {Panel} */
export function mountDecisionSummary({ watch }) {
  watch(["model", "frame", "isManual", "isPlaying", "userMove"], (state) => {
    const { model, frame, isManual, isPlaying, userMove } = state;
    const [{ complexity }, { route, over }] = [model.summary, frame];
    // The user has yet to make this step's move, so the model's own is not the one to be played.
    const isAwaited = isManual && frame.meddling.action === null;
    const turn = (isPlaying && userMove) || "Your move.";
    const sentence = isAwaited ? `${turn} Without you: ${frame.sentence}` : frame.sentence;
    setText(byId("sentence"), over && isTurnBased(model) ? "The game is over." : sentence);
    if (route && complexity) setText(byId("complexity"), describeComplexity(complexity, route));
  });
}
