import assert from "node:assert/strict";
import { test } from "node:test";
import {
  formatCount,
  formatMove,
  formatNumber,
  formatPercent,
  formatScore,
} from "../../static/js/shared/format.js";
import {
  describeModel,
  describePixelNode,
  describeRuleNode,
} from "../../static/js/viewer/descriptions.js";
import { summariseVerdicts } from "../../static/js/viewer/rule-words.js";
import { heldChanges } from "../../static/js/viewer/state/held-objects.js";
import { wrapWords } from "../../static/js/viewer/tree/wrap-words.js";
import { frameAt, pixelModel, ruleModel, treeOf } from "./fixtures.js";

test("a number has as many decimals as its usual size needs", () => {
  assert.deepEqual(
    [100, 1, 0.01, undefined].map((usual) => formatNumber(-1.23456, usual)),
    ["−1", "−1.23", "−1.2346", "−1.235"],
  );
  assert.deepEqual(
    [formatScore(-1234.56), formatPercent(0.125), formatCount(1, "leaf", "leaves")],
    ["−1,234.6", "13\u00a0%", "1 leaf"],
  );
});

test("a tiny score keeps two digits, and none is minus zero", () => {
  assert.deepEqual([-0.00094, -0.0004, -0, 0.5].map(formatScore), [
    "−0.00094",
    "−0.0004",
    "0",
    "0.5",
  ]);
});

test("a rule that could not be checked is not called broken", () => {
  const [unchecked, broken] = [{ rule: "a" }, { rule: "b", proof: { holds: false } }];
  assert.deepEqual(summariseVerdicts([unchecked]), {
    count: "unchecked",
    warning: "“a” could not be checked.",
  });
  assert.equal(summariseVerdicts([broken, unchecked]).count, "1 broken");
});

test("a move is named, and a continuous one has its values", () => {
  assert.equal(formatMove(ruleModel(), 1), "Right");
  assert.equal(
    formatMove({ actions: [{ name: "torque" }], bounds: [[-2, 2]] }, [-0.5]),
    "torque −0.50",
  );
});

test("a model's description has its size and its score, and owns up to guessed names", () => {
  const summary = { ...ruleModel().summary, score: { mean: 499.96, episodes: 100 } };
  const model = ruleModel({ summary, marks: { names: { 0: { text: "Tilt", by: "model" } } } });
  assert.equal(
    describeModel(model),
    "gallery/rules · 3 leaves, 8 numbers · mode hard · scores 500 over 100 games · names guessed by an AI",
  );
});

test("a question says whether it is asked, and whether it is forced", () => {
  const tree = treeOf(ruleModel());
  const describe = (frame) => describeRuleNode(tree, 1, frame, frame.route);
  assert.deepEqual(describe(frameAt(0)), [
    "Question 2 says yes",
    "Is angle +\u00a02\u00a0spin >\u00a01?\nThe left side is now 1.50.",
  ]);
  assert.equal(
    describe(frameAt(0, { route: { path: [0, 2], margins: [-1, -1] } }))[0],
    "Question 2 is not asked now, and would say no",
  );
  assert.equal(
    describe(frameAt(0, { meddling: { forced: [[1, true]] } }))[0],
    "Question 2 is forced to say yes",
  );
});

test("a linear leaf off the path says what it would choose, and whose map shows", () => {
  const frame = frameAt(0, { state: [], route: { path: [0, 2], margins: [2] } });
  const [plane] = pixelModel().tree.planes;
  assert.deepEqual(describePixelNode(treeOf(pixelModel()), 1, frame, frame.route, plane, 1), [
    "Leaf 1 would choose Left",
    "A bright spot speaks for Right where the map is amber, and against it where it is blue.",
  ]);
});

test("a dragged object counts as one change, apart from a held feature", () => {
  const model = {
    summary: { objects: ["paddle", "ball"] },
    features: ["paddle x", "paddle y", "ball dx", "ball dy"].map((name) => ({ name })),
    feature_kinds: [0, 0, 1, 1],
  };
  const [slid, ...dragged] = [0, 2, 3].map((feature) => [feature, 7]);
  assert.deepEqual(heldChanges(model, [slid, ...dragged]), [
    { text: "paddle x is held", without: dragged },
    { text: "ball is moved", without: [slid] },
  ]);
});

test("a question wraps into even lines, and a number keeps its unit", () => {
  const lines = wrapWords("Is the ball more than 8 px away?", 24, (line) => line.length);
  assert.deepEqual(lines, ["Is the ball more", "than 8 px away?"]);
});
