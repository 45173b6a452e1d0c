import assert from "node:assert/strict";
import { test } from "node:test";
import { videoAdvice } from "../../static/js/viewer/state/video-command.js";
import { ruleModel, treeOf } from "./fixtures.js";

const model = ruleModel();
const shown = { model, tree: treeOf(model), frame: { seed: 3, step: 9 }, edits: [] };
const stored = (...items) => ({ listings: [{ items }] });
const commandFor = (changes) => videoAdvice({ ...shown, ...changes }).command;

test("the video command names the chosen question, but not a leaf or a followed one", () => {
  assert.equal(commandFor({ node: 1 }), "gray record gallery/rules --seed 3 --question 2");
  assert.equal(commandFor({ node: 2 }), "gray record gallery/rules --seed 3");
  assert.equal(commandFor({ node: 1, followsClosestCall: true }), commandFor({}));
});

test("the video command follows a renamed model, and never names its replacement", () => {
  const other = { id: "other", ref: "gallery/rules" };
  const renamed = commandFor(stored(other, { id: "rules", ref: "mine/it's $x" }));
  assert.equal(renamed, "gray record 'mine/it'\\''s $x' --seed 3");
  const search = { curve: [{ id: "rules", names: ["7"] }] };
  assert.equal(commandFor(stored({ ...other, search })), "gray record gallery/rules@7 --seed 3");
  const { words, command } = videoAdvice({ ...shown, ...stored(other) });
  assert.deepEqual([/cannot be filmed/.test(words), command], [true, ""]);
});

test("a branch too long for a command says so", () => {
  const edits = Array.from({ length: 5000 }, (_, step) => ({ step, action: step % 2 }));
  assert.match(videoAdvice({ ...shown, edits }).words, /too many changes/);
});
