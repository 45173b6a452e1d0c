// The sum behind a node on this frame, shown while the pointer or the focus is on it.

/** @import { Frame } from "./messages.js" */
/** @import { Tree } from "./tree.js" */

import { byId, html } from "./dom.js";
import { chanceOfRight, inputsOf } from "./tree.js";
import { percent, spellAbout } from "./wording.js";

/** @typedef {[label: string, value: string][]} Rows The last is the result. */

const MOST_ROWS = 9;
const tip = byId("arithmetic");
/** @type {Element | null} */
let pointed = null;

/** @param {() => void} onChange */
export function setUpArithmetic(onChange) {
  const panel = byId("brain");
  const point = (/** @type {EventTarget | null} */ target) => {
    pointed = target instanceof Element ? target.closest(".node") : null;
    onChange();
  };
  for (const type of ["pointerover", "focusin"])
    panel.addEventListener(type, (e) => point(e.target));
  for (const type of ["pointerleave", "focusout"]) panel.addEventListener(type, () => point(null));
  addEventListener("keydown", ({ key }) => key === "Escape" && point(null));
}

/**
 * @param {Tree | undefined} tree
 * @param {Frame} frame
 */
export function showArithmetic(tree, frame) {
  tip.hidden = !tree || !pointed?.isConnected;
  if (!tree || !pointed || tip.hidden) return;
  const node = Number(pointed.getAttribute("data-node"));
  const rows = (tree.isLeaf(node) ? ofLeaf : tree.rules ? ofRule : ofMap)(tree, node, frame);
  const cells = rows.map((row) => html("tr", {}, ...row.map((text) => html("td", {}, text))));
  tip.replaceChildren(html("b", {}, tree.fullTitle(node)), html("table", {}, ...cells));
  const { left, right, top } = pointed.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tip;
  const x = right + width + 20 < innerWidth ? right + 10 : Math.max(4, left - width - 10);
  tip.style.translate = `${x}px ${Math.max(4, Math.min(top, innerHeight - height - 4))}px`;
}

/** @param {number} value */
const signed = (value) => (value < 0 ? "" : "+") + spellAbout(value, 0.5);

/** @type {(tree: Tree, node: number, frame: Frame) => Rows} */
function ofMap(tree, node, frame) {
  const [inputs, sharpness, pulls] = [inputsOf(frame), tree.sharpness[node], [0, 0]];
  tree.weightsOf(node).forEach((weight, i) => {
    const term = sharpness * weight * (inputs[i] - tree.centre[i]);
    pulls[Number(term > 0)] += term;
  });
  const leaning = sharpness * tree.bias[node];
  const sum = pulls[0] + pulls[1] + leaning;
  const sure = percent(chanceOfRight(Math.abs(sum)));
  return [
    ["Amber evidence", signed(pulls[1])],
    ["Blue evidence", signed(pulls[0])],
    ["Its own leaning", signed(leaning)],
    [`${sum > 0 ? "Above" : "Below"} 0: ${tree.answer(node, sum > 0)}, ${sure} sure`, signed(sum)],
  ];
}

/** @type {(tree: Tree, node: number, frame: Frame) => Rows} */
function ofRule(tree, node, { state }) {
  const { threshold = 0, usual } = tree.rules?.questions[node] ?? {};
  const terms = [...tree.weightsOf(node).entries()]
    .filter(([, weight]) => weight)
    .sort(([i, a], [j, b]) => Math.abs(b * state[j]) - Math.abs(a * state[i]));
  /** @type {Rows} */
  const rows = terms.slice(0, MOST_ROWS).map(([i, weight]) => {
    const product = `${Number(weight.toPrecision(6))} × ${spellAbout(state[i], tree.spread[i])}`;
    const label = `${tree.model.features[i].name}: ${product.replace("-", "−")}`;
    return [label, spellAbout(weight * state[i], usual)];
  });
  const rest = terms.slice(MOST_ROWS).reduce((sum, [i, weight]) => sum + weight * state[i], 0);
  if (terms.length > MOST_ROWS) rows.push(["The other terms", spellAbout(rest, usual)]);
  const sum = tree.sumOf(node, state);
  const against = `${sum > threshold ? "Above" : "Not above"} ${threshold}`.replace("-", "−");
  return [...rows, [`${against}: ${tree.answer(node, sum > threshold)}`, spellAbout(sum, usual)]];
}

/** @type {(tree: Tree, node: number, frame: Frame) => Rows} */
function ofLeaf(tree, node, frame) {
  const outputs = [...tree.logitsOf(node, inputsOf(frame)).entries()];
  if (!tree.isContinuous) outputs.sort((a, b) => a[1] - b[1]);
  /** @type {Rows} */
  const rows = outputs
    .slice(-MOST_ROWS)
    .map(([i, sum]) => [tree.model.actions[i].name, signed(sum)]);
  if (tree.isContinuous) return [...rows, ["Each is then kept within its bounds", ""]];
  rows[rows.length - 1][0] += " scores highest";
  return rows;
}
