// Painting a map: blue for "go left", amber for "go right", and clear at zero.

/** @import { Model, Pixels } from "./messages.js" */

import { playback } from "./connection.js";
import { blankCanvas } from "./dom.js";

const LEFT = [30, 136, 255];
const RIGHT = [255, 160, 0];
const SCENE_INK = 70;
const cells = blankCanvas(1, 1);
const PLAYER_RADIUS = 6;
const PLAYER_RING = Object.entries({ white: 5, black: 2.5 });

/**
 * Lays a map on a canvas of the screen's size, over exactly the rows that the model sees.
 * @param {CanvasRenderingContext2D} target
 * @param {Pixels} view
 * @param {Float32Array} values One for each cell, from -1 to 1.
 */
export function paintMap(target, { shape, screen }, values) {
  const [, height, width] = shape;
  const pixels = new ImageData(width, height);
  const { data } = pixels;
  for (let cell = 0; cell < values.length; cell += 1) {
    const hue = values[cell] > 0 ? RIGHT : LEFT;
    for (let channel = 0; channel < 3; channel += 1) data[4 * cell + channel] = hue[channel];
    data[4 * cell + 3] = 255 * Math.abs(values[cell]);
  }
  if (cells.canvas.width !== width || cells.canvas.height !== height) {
    Object.assign(cells.canvas, { width, height });
  }
  cells.putImageData(pixels, 0, 0);
  target.imageSmoothingEnabled = false;
  target.drawImage(cells.canvas, 0, screen.top, screen.width, screen.bottom - screen.top);
}

/**
 * A gray checkerboard over the cells that the tree does not see.
 * @param {CanvasRenderingContext2D} target
 * @param {Pixels} view
 * @param {number[]} erased
 */
export function paintErased(target, { shape: [, rows, columns], screen }, erased) {
  const [width, height] = [screen.width / columns, (screen.bottom - screen.top) / rows];
  target.save();
  for (const cell of erased) {
    const [row, column] = [Math.floor(cell / columns), cell % columns];
    target.fillStyle = (row + column) % 2 ? "#808080" : "#a0a0a0";
    target.fillRect(column * width, screen.top + row * height, width, height);
  }
  target.restore();
}

/**
 * A map of a view that follows the player, moved to where that view now lies on the screen.
 * Beyond an edge the view repeats the edge, so whatever falls there counts for the edge.
 * @param {Pixels} view
 * @param {Float32Array} values
 * @param {[number, number]} slide
 */
export function slid({ shape: [, height, width] }, values, [down, across]) {
  const moved = new Float32Array(values.length);
  values.forEach((value, cell) => {
    const row = Math.min(Math.max(Math.floor(cell / width) + down, 0), height - 1);
    const column = Math.min(Math.max((cell % width) + across, 0), width - 1);
    moved[row * width + column] += value;
  });
  return moved;
}

/**
 * The game's scenery as faint gray ink on nothing, which suits a light page and a dark one.
 * A view that follows the player has no scenery that stays in place.
 * @param {Model} model
 * @param {Pixels} view
 */
export async function loadScene({ summary, recording }, { screen, player }) {
  const scene = blankCanvas(screen.width, screen.height);
  const isAtHand = playback ? playback.scene : recording?.has_original !== false;
  if (player || !isAtHand) return scene.canvas;
  const picture = playback
    ? new Response(playback.scene)
    : await fetch(`/pictures/scene/${summary.ref}.png`);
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
 * A node's small picture, as a URL: its map over the scene.
 * @param {Pixels} view
 * @param {HTMLCanvasElement} scene
 * @param {Float32Array} values
 */
export function thumbnail(view, scene, values) {
  const { width, top, bottom } = view.screen;
  const target = blankCanvas(width, bottom - top);
  target.translate(0, -top);
  target.drawImage(scene, 0, 0);
  paintMap(target, view, values);
  if (view.player) {
    target.arc(...view.player, PLAYER_RADIUS, 0, 2 * Math.PI);
    for (const [strokeStyle, lineWidth] of PLAYER_RING) {
      Object.assign(target, { strokeStyle, lineWidth }).stroke();
    }
  }
  return target.canvas.toDataURL();
}
