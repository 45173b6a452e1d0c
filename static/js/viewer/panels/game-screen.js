// The game's screen shows the frame, the chosen node's map, and what has been erased.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { paintErased, paintScreen, shapeStage } from "../../shared/screen-canvas.js";
import { OVERLAY_KEYS, overlayMap } from "../state/node-overlay.js";

/** @type {Panel} */
export function mountGameScreen({ watch }) {
  const [stage, canvas] = [byId("stage"), byId("screen", HTMLCanvasElement)];
  watch([...OVERLAY_KEYS, "model", "picture", "opacity"], (state) => {
    const { model, frame, picture, opacity } = state;
    stage.hidden = !picture;
    if (!picture) return;
    shapeStage(stage, model);
    const screen = paintScreen(canvas, model, picture, overlayMap(state), opacity);
    if (model.pixels) paintErased(screen, model.pixels, frame.meddling.erased);
  });
}
