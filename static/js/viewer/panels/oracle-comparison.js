// The oracle's choice on the same frame, and what it heeds beside what the tree does.

/** @import { Desk } from "./desk.js" */
/** @import { Frame, Opinion } from "./messages.js" */
/** @import { Now } from "./player.js" */
/** @import { Tree } from "./tree.js" */

import { byId, html, setText } from "./dom.js";
import { paintScreen } from "./game-view.js";
import { slid } from "./maps.js";
import { closestCall } from "./tree.js";
import { percent, spellMove } from "./wording.js";

const MOST_FEATURES = 8;
const OPACITY = 0.9;

/**
 * @param {Desk} desk
 * @param {Now} now
 */
export function showOpinion({ tree, maps, node }, { model, frame, picture }) {
  const { oracle, route } = frame;
  byId("opinion").hidden = !oracle;
  const missing = model.summary.oracle
    ? "Asking its oracle…"
    : "Its oracle is not in the storage, so there is nothing to compare.";
  setText(
    byId("no-opinion"),
    oracle ? "" : model.replay ? "Its oracle needs its environment." : missing,
  );
  if (!oracle || !tree || !route) return;

  const { action, scores, score_kind, agrees } = oracle;
  const sure = score_kind === "probabilities" ? ` (${percent(scores[Number(action)])})` : "";
  setText(byId("tree-choice"), spellMove(model, frame.choice));
  setText(byId("oracle-choice"), spellMove(model, action) + sure);
  setText(byId("agreement"), agrees ? "They agree" : "They differ");
  byId("agreement").className = `badge ${agrees ? "passed" : "failed"}`;

  const asked = node !== undefined && !tree.isLeaf(node) ? node : closestCall(route);
  const tipped = `What tipped ${tree.title(asked ?? 0).toLowerCase()}`;
  const sides = `amber for ${tree.answer(asked ?? 0, true)}, blue for ${tree.answer(asked ?? 0, false)}`;
  setText(byId("tree-heeds"), asked === undefined ? "It asks nothing." : `${tipped}: ${sides}.`);
  if (maps && oracle.pixels && picture) {
    const seen = new Uint8Array(frame.observation);
    const evidence = asked === undefined ? undefined : maps.evidence(tree.weightsOf(asked), seen);
    const own = evidence && slid(maps.pixels, evidence, frame.slide);
    const theirs = slid(oracle.pixels, new Float32Array(oracle.saliency), oracle.slide);
    const [left, right] = ["tree-evidence", "saliency"].map((id) => byId(id, HTMLCanvasElement));
    paintScreen(left, model, picture, own, OPACITY);
    paintScreen(right, { ...model, pixels: oracle.pixels }, picture, theirs, OPACITY);
  } else showFeatures(tree, asked, frame, oracle);
}

/**
 * @param {Tree} tree
 * @param {number | undefined} asked
 * @param {Frame} frame
 * @param {Opinion} oracle
 */
function showFeatures(tree, asked, { state }, { features, saliency }) {
  const weights = asked === undefined ? [] : [...tree.weightsOf(asked)];
  const terms = weights.map((weight, i) => weight * (state[i] - (tree.rules?.ranges[i][1] ?? 0)));
  const full = Math.max(...terms.map(Math.abs)) || 1;
  const own = terms.map((term) => term / full);
  byId("tree-bars").replaceChildren(...bars(tree.model.features, own));
  byId("oracle-bars").replaceChildren(...bars(features, saliency));
}

/**
 * Of many features the strongest show, in their own order.
 * @param {{name: string}[]} features
 * @param {number[]} values From -1 to 1.
 */
function bars(features, values) {
  const strongest = [...values.keys()].sort((a, b) => Math.abs(values[b]) - Math.abs(values[a]));
  const shown = strongest.slice(0, MOST_FEATURES).sort((a, b) => a - b);
  return shown.map((i) => {
    const bar = html("i", { className: values[i] > 0 ? "right" : "left" });
    bar.style.width = `${100 * Math.abs(values[i])}%`;
    return html("li", {}, html("span", {}, features[i].name), bar);
  });
}
