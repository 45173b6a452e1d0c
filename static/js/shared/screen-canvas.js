// The game's screen, with a map over it, and the numbers beneath.

/** @import { Frame, Model } from "./messages.js" */
/** @import { Now } from "./player.js" */

import { byId, setText } from "./dom.js";
import { paintErased, paintMap } from "./maps.js";
import { spellMove, spellScore } from "./wording.js";

const DIMMING = 0.25;
const INK_DIMMING = 0.75;

/**
 * @param {Now} now
 * @param {Float32Array | undefined} map
 * @param {number} opacity
 */
export function showScreen({ model, frame, picture }, map, opacity) {
  byId("stage").hidden = !picture;
  if (!picture) return;
  byId("stage").classList.toggle("atari", Boolean(model.pixels && !model.images));
  const screen = paintScreen(byId("screen", HTMLCanvasElement), model, picture, map, opacity);
  if (model.pixels) paintErased(screen, model.pixels, frame.meddling.erased);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Model} model
 * @param {ImageBitmap} picture
 * @param {Float32Array} [map]
 */
export function paintScreen(canvas, { pixels, images }, picture, map, opacity = 1) {
  const screen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const { width, height } = picture;
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
  }
  screen.drawImage(picture, 0, 0);
  if (!map || !pixels) return screen;
  screen.save();
  // The game's own colours would be taken for the map's, so they drain as the map comes in.
  screen.globalAlpha = Math.min(1, 2 * opacity);
  screen.globalCompositeOperation = "saturation";
  screen.fillRect(0, 0, width, height);
  // More contrast, and a map that only adds light, keep the sprites in sight under strong colour.
  screen.globalAlpha = opacity;
  screen.globalCompositeOperation = "overlay";
  screen.drawImage(canvas, 0, 0);
  screen.globalCompositeOperation = "source-over";
  screen.globalAlpha = (images ? INK_DIMMING : DIMMING) * opacity;
  screen.fillRect(0, 0, width, height);
  screen.globalAlpha = opacity;
  screen.globalCompositeOperation = "screen";
  paintMap(screen, pixels, map);
  screen.restore();
  return screen;
}

/**
 * @param {Model} model
 * @param {Frame} frame
 */
export function showReadout(model, frame) {
  const score = spellScore(frame.score);
  const glyph = Array.isArray(frame.action) ? "" : `${model.actions[frame.action].glyph} `;
  setText(byId("action"), glyph + spellMove(model, frame.action));
  setText(byId("score"), model.replay ? "–" : score);
  setText(byId("step-count"), frame.step.toLocaleString("en"));
  byId("game-over").hidden = !frame.over;
  if (frame.over) setText(byId("game-over"), `Game over, with a score of ${score}.`);
}
