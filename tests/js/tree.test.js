import assert from "node:assert/strict";
import { test } from "node:test";
import { arrange, READABLE_SCALE } from "../../static/js/viewer/tree/arrangement.js";
import { decisionRegions, leadingFeatures } from "../../static/js/viewer/tree/decision-regions.js";
import { sumRows } from "../../static/js/viewer/tree/node-sums.js";
import { closestCall } from "../../static/js/viewer/tree/tree.js";
import { hiddenNodes, layOutTree } from "../../static/js/viewer/tree/tree-layout.js";
import { shiftMap, WeightMaps } from "../../static/js/viewer/tree/weight-maps.js";
import { wrapFormula } from "../../static/js/viewer/tree/wrap-formula.js";
import { floats, frameAt, pixelModel, ruleModel, treeOf } from "./fixtures.js";

const rules = treeOf(ruleModel());
const pixels = treeOf(pixelModel());
const SIZES = {
  question: { width: 100, height: 50 },
  leaf: { width: 40, height: 30 },
  gap: 10,
  drop: 20,
  detail: 1,
};

function fullTree(inner) {
  const children = Array.from({ length: inner }, (_, node) => [2 * node + 1, 2 * node + 2]);
  return treeOf(ruleModel({ tree: { ...ruleModel().tree, children } }));
}

test("questions and leaves are counted apart, from 1", () => {
  assert.deepEqual(
    [0, 1, 2, 4].map((node) => rules.title(node)),
    ["Question 1", "Question 2", "Leaf 1", "Leaf 3"],
  );
  assert.deepEqual(
    [-1, 0.5, 4, 5].map((node) => rules.has(node)),
    [false, false, true, false],
  );
  assert.deepEqual([rules.answer(true), pixels.answer(false)], ["yes", "no"]);
});

test("a node favours the commonest action of its leaves", () => {
  assert.deepEqual(
    [rules.leavesUnder(0), rules.favoured(0), pixels.favoured(0)],
    [[2, 3, 4], [1, 0], []],
  );
});

test("a linear leaf weighs the centred inputs", () => {
  assert.deepEqual(pixels.logitsOf(1, [14, 12, 10, 10]), [4, 3]);
  assert.deepEqual([pixels.actionOf(1, [14, 12, 10, 10]), pixels.actionOf(1)], [0, 1]);
});

test("the closest call is on the path, and a lone leaf has none", () => {
  assert.equal(closestCall({ path: [0, 2, 5], margins: [3, 0.1, -1] }), 2);
  assert.equal(closestCall({ path: [0], margins: [] }), undefined);
});

test("a rule's sum lists its strongest term first", () => {
  assert.deepEqual(sumRows(rules, 1, frameAt(0, { state: [1, -2] })), [
    ["spin: 2 × −2.00", "−4.00"],
    ["angle: 1 × 1.00", "1.00"],
    ["Not above 1: no", "−3.00"],
  ]);
});

test("a map's sum is its evidence for each side and its bias", () => {
  assert.deepEqual(sumRows(pixels, 0, frameAt(0, { state: [] })), [
    ["Amber evidence", "+4.00"],
    ["Blue evidence", "−1.00"],
    ["Its own leaning", "−0.50"],
    ["Above 0: yes, 92\u00a0% sure", "+2.50"],
  ]);
});

test("a leaf's sum ends with its highest logit", () => {
  assert.deepEqual(sumRows(rules, 2, frameAt(0)), [
    ["Right", "+0.00"],
    ["Left scores highest", "+1.00"],
  ]);
});

test("a weight map is clear where the picture never changes, and evidence is weight times input", () => {
  const maps = new WeightMaps(pixels, pixels.model.pixels);
  assert.deepEqual([...maps.weights(pixels.weightsOf(0), 0)], [1, -0.5, 0, 0]);
  assert.deepEqual([...maps.evidence(pixels.weightsOf(0), [14, 12, 10, 10])], [1, -0.25, 0, 0]);
});

test("a node opens on the plane whose weights move its sum most, at full strength", () => {
  const model = pixelModel();
  Object.assign(model.pixels, { shape: [2, 1, 2], planes: ["motion", "brightness"] });
  Object.assign(model.tree, { weights: floats(8, -8, 1, -0.5), spread: floats(3, 3, 64, 64) });
  const tree = treeOf(model);
  const maps = new WeightMaps(tree, model.pixels);
  assert.deepEqual([maps.planeOf(0), maps.planeOf(0, 0)], [1, 0]);
  assert.deepEqual([maps.planeOf(1), maps.planeOf(2)], [0, 1]);
  assert.deepEqual([...maps.weights(tree.weightsOf(0), 1)], [1, -0.5]);
  assert.deepEqual([...maps.weights(tree.weightsOf(0), 0)], [0.5, -0.5]);
});

test("what a shift pushes over the edge counts for the edge", () => {
  assert.deepEqual([...shiftMap(pixels.model.pixels, [1, 2, 3, 4], [0, 1])], [0, 3, 0, 7]);
});

test("the layout centres a question over its children, and keeps neighbours apart", () => {
  const placed = layOutTree(rules, new Set(), SIZES);
  assert.deepEqual(
    placed.map(({ node, x, y }) => [node, x, y]),
    [
      [0, 0, 0],
      [2, -40, 70],
      [1, 40, 70],
      [3, 15, 140],
      [4, 65, 140],
    ],
  );
  assert.deepEqual(placed[2].edge, { isRight: true, path: "M26 50V50C26 65 40 55 40 70" });
});

test("a fold hides each node beneath it once", () => {
  assert.deepEqual(
    layOutTree(rules, new Set([1]), SIZES).map(({ node }) => node),
    [0, 2, 1],
  );
  assert.deepEqual(hiddenNodes(rules, new Set([0, 1])), [
    [2, 0],
    [1, 0],
    [3, 1],
    [4, 1],
  ]);
});

test("a tree takes the fullest form that can be read, before it folds", () => {
  const brief = { ...SIZES, question: { width: 50, height: 30 }, detail: 0 };
  const arranged = (width, height) => {
    const { form, folded, scale } = arrange(fullTree(7), [brief, SIZES], { width, height });
    assert.ok(scale >= READABLE_SCALE);
    return [form, folded.size];
  };
  assert.deepEqual(arranged(900, 400), [1, 0]);
  assert.deepEqual(arranged(900, 170), [0, 0]);
  assert.deepEqual(arranged(220, 400), [0, 4]);
});

test("a huge tree folds, and its strip holds the longest path", () => {
  const room = { width: 500, height: 400 };
  const { folded, strip, scale } = arrange(fullTree(255), [SIZES], room);
  assert.equal(layOutTree(fullTree(255), folded, SIZES).length, 7);
  assert.ok(strip.across * strip.rows >= 6 && strip.width * scale <= room.width);
});

test("the user's own folds stay, however small the tree becomes", () => {
  const { folded, scale } = arrange(fullTree(63), [SIZES], { width: 500, height: 400 }, new Set());
  assert.ok(folded.size === 0 && scale < READABLE_SCALE);
});

test("a formula breaks before a sign, and its weakest terms give way", () => {
  const [formula, fits] = ["3 a + 2 b - 1 c + 1 d > 4", (line) => line.length <= 13];
  assert.deepEqual(wrapFormula(formula, 3, fits), ["3 a + 2 b", "- 1 c + 1 d", "> 4"]);
  assert.deepEqual(wrapFormula(formula, 1, fits), ["3 a + … > 4"]);
  assert.deepEqual(wrapFormula("torque = 3 angle - 1", 3, fits), ["torque =", "3 angle", "- 1"]);
});

test("the regions change colour at a question's threshold", () => {
  const axes = [0, 1].map((feature) => ({ feature, range: [0, 1] }));
  const { data, width } = decisionRegions(rules, [0, 0], axes, 0, (action) => [action, 0, 0]);
  assert.deepEqual(
    [width / 2 - 1, width / 2, width / 2 + 1].map((column) => data[4 * column]),
    [0, 120, 1],
  );
});

test("the plots open on the features that the tree leans on most", () => {
  const tree = {
    ...ruleModel().tree,
    weights: floats(0, 0, 1, 1, 0.1, 0),
    centre: floats(0, 0, 0),
    spread: floats(1, 1, 1),
  };
  const model = ruleModel({ features: [{}, {}, {}], tree });
  assert.deepEqual(leadingFeatures(model, treeOf(model)), [0, 2]);
});
