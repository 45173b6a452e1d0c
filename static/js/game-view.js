// The game's screen, with a map over it, and the numbers beneath.

/** @import { Frame, Model } from "./messages.js" */

import { byId, setText } from "./dom.js";
import { paintMap } from "./maps.js";
import { spellMove } from "./wording.js";

const canvas = byId("screen", HTMLCanvasElement);
const screen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const DIMMING = 0.25;
const INK_DIMMING = 0.75;

/**
 * @param {Model} model
 * @param {ImageBitmap | undefined} picture
 * @param {Float32Array | undefined} map
 * @param {number} opacity
 */
export function showScreen({ pixels, images }, picture, map, opacity) {
  byId("stage").hidden = !picture;
  if (!picture) return;
  const { width, height } = picture;
  byId("stage").classList.toggle("atari", Boolean(pixels && !images));
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
  }
  screen.drawImage(picture, 0, 0);
  if (!map || !pixels) return;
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
}

/**
 * @param {Model} model
 * @param {Frame} frame
 */
export function showReadout(model, frame) {
  const score = frame.score.toLocaleString("en", { maximumFractionDigits: 1 });
  const glyph = Array.isArray(frame.action) ? "" : `${model.actions[frame.action].glyph} `;
  setText(byId("action"), glyph + spellMove(model, frame.action));
  setText(byId("score"), model.replay ? "–" : score);
  setText(byId("step-count"), frame.step.toLocaleString("en"));
  byId("game-over").hidden = !frame.over;
  if (frame.over) setText(byId("game-over"), `Game over, with a score of ${score}.`);
}
