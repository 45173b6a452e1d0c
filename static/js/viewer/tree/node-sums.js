// A node's sum on one frame is set out as rows of a table.

/** @import { Frame } from "../../shared/messages.js" */
/** @import { Tree } from "./tree.js" */

import { formatNumber, formatPercent } from "../../shared/format.js";
import { chanceOfRight, inputsOf } from "./tree.js";

/** @typedef {[label: string, value: string][]} Rows The last row is the result. */

const MOST_ROWS = 9;

/** @type {(tree: Tree, node: number, frame: Frame) => Rows} */
export function sumRows(tree, node, frame) {
  if (tree.isLeaf(node)) return leafRows(tree, node, frame);
  return (tree.rules ? ruleRows : mapRows)(tree, node, frame);
}

/** @param {number} value */
const signed = (value) => (value < 0 ? "" : "+") + formatNumber(value, 0.5);

/** @type {(tree: Tree, node: number, frame: Frame) => Rows} */
function mapRows(tree, node, frame) {
  const [inputs, sharpness, pulls] = [inputsOf(frame), tree.sharpness[node], [0, 0]];
  tree.weightsOf(node).forEach((weight, i) => {
    const term = sharpness * weight * (inputs[i] - tree.centre[i]);
    pulls[Number(term > 0)] += term;
  });
  const leaning = sharpness * tree.bias[node];
  const sum = pulls[0] + pulls[1] + leaning;
  const sure = formatPercent(chanceOfRight(Math.abs(sum)));
  return [
    ["Amber evidence", signed(pulls[1])],
    ["Blue evidence", signed(pulls[0])],
    ["Its own leaning", signed(leaning)],
    [`${sum > 0 ? "Above" : "Below"} 0: ${tree.answer(sum > 0)}, ${sure} sure`, signed(sum)],
  ];
}

/** @type {(tree: Tree, node: number, frame: Frame) => Rows} */
function ruleRows(tree, node, { state }) {
  const { threshold = 0, usual, rule = "" } = tree.rules?.questions[node] ?? {};
  const asked = tree.quantityAsked(node);
  if (asked) {
    return [
      [`Now ${asked.name} is`, tree.exactReading(node, state) ?? ""],
      [rule, tree.answer(tree.sumOf(node, state) > threshold)],
    ];
  }
  const terms = [...tree.weightsAsRead(node).entries()]
    .filter(([, weight]) => weight)
    .sort(([i, a], [j, b]) => Math.abs(b * state[j]) - Math.abs(a * state[i]));
  /** @type {Rows} */
  const rows = terms.slice(0, MOST_ROWS).map(([i, weight]) => {
    const product = `${Number(weight.toPrecision(6))} × ${formatNumber(state[i], tree.spread[i])}`;
    const label = `${tree.model.features[i].name}: ${product.replace("-", "−")}`;
    return [label, formatNumber(weight * state[i], usual)];
  });
  const rest = terms.slice(MOST_ROWS).reduce((sum, [i, weight]) => sum + weight * state[i], 0);
  if (terms.length > MOST_ROWS) rows.push(["The other terms", formatNumber(rest, usual)]);
  const [sum, sign] = [tree.sumOf(node, state), tree.signOf(node)];
  const sides = sign > 0 ? ["Not above", "Above"] : ["Not below", "Below"];
  const against = `${sides[+(sum > threshold)]} ${sign * threshold}`.replace("-", "−");
  return [
    ...rows,
    [`${against}: ${tree.answer(sum > threshold)}`, formatNumber(sign * sum, usual)],
  ];
}

/** @type {(tree: Tree, node: number, frame: Frame) => Rows} */
function leafRows(tree, node, frame) {
  const outputs = [...tree.logitsOf(node, inputsOf(frame)).entries()];
  const isLegal = (/** @type {number} */ i) => frame.legal?.[i] ?? true;
  if (!tree.isContinuous && !tree.hasChoices)
    outputs.sort((a, b) => +isLegal(a[0]) - +isLegal(b[0]) || a[1] - b[1] || b[0] - a[0]);
  /** @type {Rows} */
  const rows = outputs
    .slice(-MOST_ROWS)
    .map(([i, sum]) => [
      tree.model.actions[i].name + (isLegal(i) ? "" : " (not legal)"),
      signed(sum),
    ]);
  if (tree.hasChoices) return [...rows, ["Each choice takes its highest", ""]];
  if (tree.isContinuous) return [...rows, ["Each is then kept within its bounds", ""]];
  rows[rows.length - 1][0] += frame.legal ? " is the best legal move" : " scores highest";
  return rows;
}
