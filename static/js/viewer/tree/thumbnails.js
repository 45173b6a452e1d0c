// A pixel node's thumbnail is its heatmap over the game's scenery.

/** @import { Model, PixelLayout, Playback } from "../../shared/messages.js" */

import { blankCanvas } from "../../shared/dom.js";
import { paintHeatmap } from "../../shared/heatmap.js";
import { fetchScene } from "../state/model-data.js";

const SCENE_INK = 70;
const PLAYER_RADIUS = 6;
const PLAYER_RING = Object.entries({ white: 5, black: 2.5 });

/**
 * The scenery is faint gray ink on nothing, which suits a light page and a dark one.
 * A view that follows the player has no scenery that stays in place.
 * @param {Model} model
 * @param {PixelLayout} view
 * @param {Playback} [playback] An exported page holds its own picture.
 */
export async function loadScene(model, { screen, player }, playback) {
  const scene = blankCanvas(screen.width, screen.height);
  const isAtHand = playback ? playback.scene : model.recording?.has_original !== false;
  if (player || !isAtHand) return scene.canvas;
  const picture = playback ? new Response(playback.scene) : await fetchScene(model);
  scene.drawImage(await createImageBitmap(await picture.blob()), 0, 0);
  const pixels = scene.getImageData(0, 0, screen.width, screen.height);
  const colours = new Uint32Array(pixels.data.buffer);
  const ground = commonest(colours);
  colours.forEach((colour, i) => {
    pixels.data.set([128, 134, 150, colour === ground ? 0 : SCENE_INK], 4 * i);
  });
  scene.putImageData(pixels, 0, 0);
  return scene.canvas;
}

/** @param {Uint32Array} values */
function commonest(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0][0];
}

/**
 * The result is a data URL.
 * @param {PixelLayout} view
 * @param {HTMLCanvasElement | undefined} scene
 * @param {Float32Array} values
 */
export function thumbnail(view, scene, values) {
  const { width, top, bottom } = view.screen;
  const target = blankCanvas(width, bottom - top);
  target.translate(0, -top);
  if (scene) target.drawImage(scene, 0, 0);
  paintHeatmap(target, view, values);
  if (view.player) {
    target.arc(...view.player, PLAYER_RADIUS, 0, 2 * Math.PI);
    for (const [strokeStyle, lineWidth] of PLAYER_RING) {
      Object.assign(target, { strokeStyle, lineWidth }).stroke();
    }
  }
  return target.canvas.toDataURL();
}
