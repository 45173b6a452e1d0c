// Actions and branches have these colours. An action avoids blue, amber and red,
// which mean left, right and the path.

export const GRAY = "#838b9e";
const LOW = [124, 84, 214];
const HIGH = [14, 159, 120];
const MIDDLE = [176, 181, 194];
const BETWEEN = [[222, 92, 165], [140, 132, 32], [66, 84, 120], [150, 90, 60], MIDDLE];

/**
 * The first and the last are often opposites, so they get the two hues that differ most.
 * @param {number} action
 * @param {number} actions
 */
export function actionColour(action, actions) {
  if (action === 0) return LOW;
  return action === actions - 1 ? HIGH : BETWEEN[(action - 1) % BETWEEN.length];
}

/**
 * @param {number} value
 * @param {[number, number]} bounds
 */
export function controlColour(value, [low, high]) {
  const lean = Math.min(1, Math.max(-1, (2 * (value - low)) / (high - low || 1) - 1));
  const end = lean > 0 ? HIGH : LOW;
  return MIDDLE.map((level, i) => Math.round(level + Math.abs(lean) * (end[i] - level)));
}

/** @param {number} number The original game is 0. */
export function branchColour(number) {
  const hues = ["#0e9f78", "#de5ca5", "#7c54d6", "#8c8420", "#1e88ff", "#c46a2a"];
  return number ? hues[(number - 1) % hues.length] : GRAY;
}
