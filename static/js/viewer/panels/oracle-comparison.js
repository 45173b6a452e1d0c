// The Oracle tab shows the oracle's choice on the same frame, and what each of the two relies on.

/** @import { Frame } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */
/** @import { LoadedState } from "../state/viewer-state.js" */
/** @import { Tree } from "../tree/tree.js" */

import { byId, html, setText } from "../../shared/dom.js";
import { formatMove, formatPercent } from "../../shared/format.js";
import { paintScreen } from "../../shared/screen-canvas.js";
import { closestCall } from "../tree/tree.js";
import { shiftMap } from "../tree/weight-maps.js";

const MOST_FEATURES = 8;
const OPACITY = 0.9;

const COMPARISON_KEYS = /** @type {const} */ ([
  "model",
  "tree",
  "maps",
  "node",
  "frame",
  "picture",
]);

/** @type {Panel} */
export function mountOracleComparison({ player, watch }) {
  watch(["tab"], ({ tab }) => player.setExtras({ oracle: tab === "oracle" }));
  watch([...COMPARISON_KEYS, "tab"], (state) => state.tab === "oracle" && showComparison(state));
  watch(["branches", "frame"], ({ branches, frame }) => {
    const { differs, first } = branches.current.outline;
    byId("differs").hidden = !differs[frame.step - first];
  });
}

/** @param {Pick<LoadedState, (typeof COMPARISON_KEYS)[number]>} state */
function showComparison({ model, tree, maps, node, frame, picture }) {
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
  const hasChance = score_kind === "probabilities" && !Array.isArray(action);
  const sure = hasChance ? ` (${formatPercent(scores[action])})` : "";
  setText(byId("tree-choice"), formatMove(model, frame.choice));
  setText(byId("oracle-choice"), formatMove(model, action) + sure);
  setText(byId("agreement"), agrees ? "They agree" : "They differ");
  byId("agreement").className = `badge ${agrees ? "passed" : "failed"}`;

  const asked = node !== undefined && !tree.isLeaf(node) ? node : closestCall(route);
  const tipped = `What tipped ${tree.title(asked ?? 0).toLowerCase()}`;
  const sides = `amber for ${tree.answer(true)}, blue for ${tree.answer(false)}`;
  setText(byId("tree-heeds"), asked === undefined ? "It asks nothing." : `${tipped}: ${sides}.`);
  // A tree on objects has features, while its oracle has a map.
  byId("saliency").hidden = !oracle.pixels;
  byId("oracle-bars").hidden = Boolean(oracle.pixels);
  if (oracle.pixels && picture) {
    const theirs = shiftMap(oracle.pixels, new Float32Array(oracle.saliency), oracle.slide);
    const canvas = byId("saliency", HTMLCanvasElement);
    paintScreen(canvas, { ...model, pixels: oracle.pixels }, picture, theirs, OPACITY);
  } else byId("oracle-bars").replaceChildren(...bars(oracle.features, oracle.saliency));
  if (maps && picture) {
    const seen = new Uint8Array(frame.observation);
    const evidence = asked === undefined ? undefined : maps.evidence(tree.weightsOf(asked), seen);
    const own = evidence && shiftMap(maps.pixels, evidence, frame.slide);
    paintScreen(byId("tree-evidence", HTMLCanvasElement), model, picture, own, OPACITY);
  } else showTerms(tree, asked, frame);
}

/**
 * @param {Tree} tree
 * @param {number | undefined} asked
 * @param {Frame} frame
 */
function showTerms(tree, asked, { state }) {
  const weights = asked === undefined ? [] : [...tree.weightsOf(asked)];
  const termOf = (/** @type {number} */ i) =>
    weights[i] * (state[i] - (tree.rules?.ranges[i][1] ?? 0));
  const isFew = !tree.model.summary.objects && tree.quantities.length <= MOST_FEATURES;
  const shown = tree.quantities.filter(
    ({ features }) => asked !== undefined && (isFew || features.some((i) => weights[i])),
  );
  const terms = shown.map(({ features }) => features.reduce((sum, i) => sum + termOf(i), 0));
  const full = Math.max(...terms.map(Math.abs)) || 1;
  byId("tree-bars").replaceChildren(
    ...bars(
      shown,
      terms.map((term) => term / full),
    ),
  );
}

/**
 * Of many features, only the strongest show, in their own order.
 * @param {{name: string}[]} features
 * @param {number[]} values Each lies from -1 to 1.
 */
function bars(features, values) {
  const strongest = [...values.keys()].sort((a, b) => Math.abs(values[b]) - Math.abs(values[a]));
  const shown = strongest.slice(0, MOST_FEATURES).sort((a, b) => a - b);
  return shown.map((i) => {
    const bar = html("i", { className: values[i] > 0 ? "right" : "left" });
    bar.style.width = `${100 * Math.abs(values[i])}%`;
    return html("li", {}, html("span", { title: features[i].name }, features[i].name), bar);
  });
}
