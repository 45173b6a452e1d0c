import assert from "node:assert/strict";
import { test } from "node:test";
import { thresholdsOn, usualFeatures } from "../../static/js/shared/plotted-features.js";
import { describeOrigin, describeVerdict } from "../../static/js/viewer/rule-words.js";
import {
  addressFields,
  formatAddress,
  parseAddress,
} from "../../static/js/viewer/state/address.js";
import { revisionsOf } from "../../static/js/viewer/state/drafting.js";
import {
  changingQuestion,
  sameSpot,
  shownThreshold,
  thresholdSpan,
  withOption,
  withThreshold,
} from "../../static/js/viewer/state/node-forms.js";
import { sumRows } from "../../static/js/viewer/tree/node-sums.js";
import { describeRow } from "../../static/js/viewer/trial-words.js";
import { floats, frameAt, ruleModel, treeOf, viewerAt } from "./fixtures.js";

const at = (threshold) => changingQuestion(0, (form) => ({ ...form, threshold }));
const thresholds = ({ store }) =>
  revisionsOf(store.state.model).map(({ question }) => question.threshold);

test("a gesture is one revision, and sends only its newest value", async () => {
  const viewer = await viewerAt(5);
  const [{ drafting, server }, gesture] = [viewer, {}];
  await drafting.revise(at(9));
  await Promise.all([1, 2, 3].map((value) => drafting.reviseDuring(gesture, at(value))));
  await drafting.reviseDuring(gesture, at(4));
  assert.deepEqual(thresholds(viewer), [9, 4]);
  assert.deepEqual(
    server.sent.map(([, { revisions, step }]) => [revisions.at(-1).question.threshold, step]),
    [9, 3, 4].map((value) => [value, 5]),
  );
});

test("quick undos and redos each count, and a new revision ends the redoing", async () => {
  const viewer = await viewerAt(5);
  const { drafting, store } = viewer;
  await Promise.all([1, 2, 3].map((value) => drafting.revise(at(value))));
  await Promise.all([drafting.undo(), drafting.undo(), drafting.redo()]);
  assert.deepEqual(thresholds(viewer), [1, 2]);
  await drafting.discard();
  assert.equal(store.state.undone.length, 3);
  await drafting.revise(at(7));
  assert.equal(await drafting.redo(), false);
  assert.deepEqual(thresholds(viewer), [7]);
});

test("a revision keeps the user's choices, and lets go of forced answers", async () => {
  const { drafting, store, player, selectNode } = await viewerAt(5);
  selectNode(3);
  store.set({ stepsPerSecond: 2 });
  await player.edit({ forced: [[0, true]], held: [[1, 2]] });
  await drafting.revise(at(1));
  const { node, stepsPerSecond, edits, modelId, treeId } = store.state;
  assert.deepEqual([node, stepsPerSecond, edits], [3, 2, [{ step: 5, held: [[1, 2]] }]]);
  assert.notEqual(treeId, modelId);
});

test("a link holds the draft, and the tree that it was made of", async () => {
  const { drafting, store } = await viewerAt(5);
  await drafting.revise(at(1));
  const link = formatAddress(addressFields(store.state), { origin: "http://a", pathname: "/" });
  const { request } = parseAddress(new URL(link));
  assert.deepEqual([request.parent, request.revisions], ["rules", revisionsOf(store.state.model)]);
});

test("a node keeps its place when the tree is numbered anew", () => {
  const [three, two] = [ruleModel().tree, { children: [[1, 2]] }];
  assert.deepEqual(
    [0, 1, 2, 3, 4].map((node) => sameSpot(three, two, node)),
    [0, 2, 1, 2, 2],
  );
  assert.equal(sameSpot(two, three, 2), 1);
});

test("a whole number's threshold is shown as the least that says yes", () => {
  const tree = treeOf(ruleModel({ features: [{ name: "row", whole: true }, { name: "spin" }] }));
  const form = { terms: [[0, 1]], threshold: 3.5, below: false };
  assert.equal(shownThreshold(tree, form), 4);
  assert.equal(withThreshold(tree, form, 2).threshold, 1.5);
  assert.equal(withThreshold(tree, { ...form, below: true }, 2).threshold, 2);
  assert.deepEqual(thresholdSpan(tree, 0, form), { low: -1, high: 4, step: 1 });
});

test("a move appears once in a leaf's order", () => {
  assert.deepEqual(withOption([0, 1, 2], 0, 2), [2, 1]);
  assert.deepEqual(withOption([0, 1], 2, 3), [0, 1, 3]);
  assert.deepEqual(withOption([0, 1, 2], 1, undefined), [0]);
});

test("a rule that reads with < shows its sum and its threshold that way", () => {
  const model = ruleModel();
  model.tree.weights = floats(-1, 0, 1, 2);
  model.tree.rules.questions[0] = { rule: "angle < 3", threshold: -3, usual: 1, below: true };
  assert.deepEqual(sumRows(treeOf(model), 0, frameAt(0)), [
    ["angle: 1 × 1.00", "1.00"],
    ["Below 3: yes", "1.00"],
  ]);
});

test("a difference has a tone only if its interval leaves out zero", () => {
  const row = (low, high, more_is_better) =>
    describeRow({
      original: 1,
      draft: 2,
      more_is_better,
      difference: { mean: (low + high) / 2, low, high },
    });
  assert.deepEqual(
    [row(1, 3, true), row(1, 3, false), row(-3, -1, false), row(-1, 3, true), row(1, 3, null)].map(
      ({ tone }) => tone,
    ),
    ["passed", "failed", "passed", "", "clear"],
  );
  assert.equal(row(-3, -1, true).difference, "−2.0 ± 1.0");
  assert.equal(row(0, 0, true).difference, "no difference");
});

test("an empty rule earns no tick, and only a seed makes a counterexample one of play", () => {
  const holds = { holds: true, applies: true, outside_bounds: [] };
  assert.equal(describeVerdict({ proof: holds }).tone, "passed");
  assert.equal(describeVerdict({ proof: { ...holds, applies: false } }).tone, "");
  assert.deepEqual(
    [0, null].map((seed) => describeOrigin({ proof: { seed, met_in_play: true } }, {}).title),
    ["Met in play", "Not from this tree's play"],
  );
});

test("the plots open on what the tree asks about, with its plain thresholds", () => {
  const features = [..."abcde"].map((name) => ({ name, group: name === "a" ? "kind" : undefined }));
  const questions = [
    { terms: [[4, 2]], threshold: 3 },
    { terms: [[0, 1]], threshold: 0.5 },
  ];
  assert.deepEqual(usualFeatures({ features, forms: { questions } }), [1, 2, 4]);
  assert.deepEqual(thresholdsOn({ forms: { questions } }, 4), [1.5]);
});
