// The readout under a game shows its move, score, step and seed.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { formatMove, formatScore, spellMove } from "../../shared/format.js";
import { isTurnBased } from "../../shared/pace.js";

const NO_PICTURE = "This environment draws no picture here.";

/** @type {Panel} */
export function mountGameReadout({ player, watch }) {
  const seed = byId("seed", HTMLInputElement);
  seed.addEventListener("change", () => player.reset({ seed: seed.valueAsNumber, step: 0 }));

  watch(["model"], ({ model }) => (seed.disabled = Boolean(model.recording)));
  watch(["model", "frame", "notice", "isManual"], ({ model, frame, isManual }) => {
    // A notice may mean that the typed seed was refused.
    if (document.activeElement !== seed) seed.value = `${frame.seed}`;
    if (model.images) return;
    const score = formatScore(frame.score);
    const glyph = Array.isArray(frame.action) ? "" : `${model.actions[frame.action].glyph} `;
    const isDone = frame.over && isTurnBased(model);
    // The user has yet to make this step's move, so the frame holds only the model's wish.
    const isAwaited = isManual && frame.meddling.action === null;
    const instead = isDone ? "–" : isAwaited ? "Yours" : "";
    setText(byId("action"), instead || glyph + formatMove(model, frame.action));
    byId("action").title = instead ? "" : spellMove(model, frame.action);
    byId("best-legal").hidden =
      (frame.forbidden ?? null) === null || frame.meddling.action !== null || isAwaited;
    byId("workspace").classList.toggle("done", isDone);
    setText(byId("score"), model.replay || frame.supposed ? "–" : score);
    setText(byId("step-count"), frame.supposed ? "–" : frame.step.toLocaleString("en"));
    byId("game-over").hidden = !frame.over || !frame.png;
    const ending = `Game over, with a score of ${score}.`;
    if (frame.over) setText(byId("game-over"), ending);
    // Plots stand in for the picture, and then only the ending needs words.
    const isPlotted = model.features.length > 0 && !frame.over;
    byId("no-picture").hidden = Boolean(frame.png || model.replay || isPlotted);
    if (!frame.png) setText(byId("no-picture"), frame.over ? ending : NO_PICTURE);
  });
}
