// During manual play, the keys that are down choose the action.

/** @import { ActionLabel, Model } from "../../shared/messages.js" */

const GLYPHS = [
  ["↖", "↑", "↗"],
  ["←", "", "→"],
  ["↙", "↓", "↘"],
];
const TURNS = { "←": "↺", "→": "↻" };
export const ARROW_KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];

/**
 * An arrow pushes a continuous control to its bound. The other controls keep their resting value.
 * @param {Set<string>} keys
 * @param {Model["bounds"]} bounds
 * @param {number[]} resting
 */
export function controlsForKeys(keys, bounds, resting) {
  const [left, right, up, down] = ARROW_KEYS.map((key) => Number(keys.has(key)));
  const pushes = bounds.length > 1 ? [up - down, right - left] : [right - left];
  return bounds.map((ends, i) => (pushes[i] ? ends[Number(pushes[i] > 0)] : resting[i]));
}

/**
 * A digit names an action. Arrows and Space find one by its glyph, and there may be none.
 * @param {Set<string>} keys
 * @param {ActionLabel[]} actions
 */
export function actionForKeys(keys, actions) {
  const [left, right, up, down] = ARROW_KEYS.map((key) => Number(keys.has(key)));
  const numbered = actions.findIndex((_, action) => keys.has(`${action + 1}`));
  const [row, column] = [1 + down - up, 1 + right - left];
  const turn = Reflect.get(TURNS, GLYPHS[1][column]);
  const ways = [GLYPHS[row][column], GLYPHS[1][column], GLYPHS[row][1], turn].filter(Boolean);
  // What the game lacks gives way to the nearest that it has.
  const firing = keys.has(" ") ? [...ways, ""].map((way) => `${way}•`) : [];
  const found = [...firing, ...ways, "○"].map((way) => actions.findIndex((a) => a.glyph === way));
  return [numbered, ...found].find((action) => action >= 0);
}
