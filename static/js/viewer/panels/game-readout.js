// The readout under a game shows its move, score, step and seed.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { formatMove, formatScore } from "../../shared/format.js";

/** @type {Panel} */
export function mountGameReadout({ player, watch }) {
  const seed = byId("seed", HTMLInputElement);
  seed.addEventListener("change", () => player.reset({ seed: seed.valueAsNumber, step: 0 }));

  watch(["model"], ({ model }) => (seed.disabled = Boolean(model.recording)));
  watch(["model", "frame", "notice"], ({ model, frame }) => {
    // A notice may mean that the typed seed was refused.
    if (document.activeElement !== seed) seed.value = `${frame.seed}`;
    if (model.images) return;
    const score = formatScore(frame.score);
    const glyph = Array.isArray(frame.action) ? "" : `${model.actions[frame.action].glyph} `;
    setText(byId("action"), glyph + formatMove(model, frame.action));
    setText(byId("score"), model.replay ? "–" : score);
    setText(byId("step-count"), frame.step.toLocaleString("en"));
    byId("game-over").hidden = !frame.over;
    if (frame.over) setText(byId("game-over"), `Game over, with a score of ${score}.`);
  });
}
