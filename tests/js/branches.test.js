import assert from "node:assert/strict";
import { test } from "node:test";
import { summariseBranch } from "../../static/js/viewer/branch-summary.js";
import {
  addBranch,
  extendOutline,
  firstUnknownStep,
  followEdits,
  startBranches,
  updateBranch,
} from "../../static/js/viewer/state/branches.js";
import { missingOutline, mountOutlineLoader } from "../../static/js/viewer/state/outline-loader.js";
import { nextMark, timelineMarks } from "../../static/js/viewer/state/timeline-marks.js";
import { frameAt, outlineOf, ruleModel, until, viewerAt } from "./fixtures.js";

const follow = (branches, edits, seed = 0) =>
  followEdits(branches, { model: ruleModel(), frame: frameAt(0, { seed }), edits });
const numbers = ({ all }) => all.map(({ number }) => number);
const withOutline = (branches, outline) => updateBranch(branches, branches.current, { outline });

function original() {
  const highlights = [1, 3].map((step) => ({ kind: "life", step, title: "Lost" }));
  return withOutline(
    follow(startBranches("", []), []),
    outlineOf(0, [0, 1, 2, 3, 4], { over: true, highlights }),
  );
}

test("the first edit starts a branch that keeps the steps before it", () => {
  const { all, current } = follow(original(), [{ step: 2, action: 0 }]);
  assert.deepEqual(
    [current.number, current.from, current.outline.scores, current.outline.over],
    [1, 2, [0, 1], false],
  );
  assert.deepEqual(
    current.outline.highlights.map(({ step }) => step),
    [1],
  );
  assert.deepEqual(all[0].outline.scores, [0, 1, 2, 3, 4]);
});

test("a later edit goes on in its branch, and an earlier one starts another", () => {
  const first = { step: 2, action: 0 };
  const longer = follow(follow(original(), [first]), [first, { step: 4, action: 1 }]);
  assert.deepEqual(numbers(longer), [0, 1]);
  assert.deepEqual(numbers(follow(longer, [{ step: 1, action: 0 }])), [0, 1, 2]);
});

test("known edits return to their branch, and another seed starts afresh", () => {
  const branched = follow(original(), [{ step: 2, action: 0 }]);
  assert.equal(follow(branched, [{ step: 2, action: 0 }]), branched);
  assert.equal(follow(branched, []).current.number, 0);
  assert.deepEqual(numbers(follow(branched, [], 7)), [0]);
});

test("the oldest branch gives way, and the original stays", () => {
  let branches = original();
  for (let from = 0; from < 8; from += 1) branches = addBranch(branches, [], from);
  assert.deepEqual(numbers(branches), [0, 3, 4, 5, 6, 7, 8]);
});

test("an outline for a branch that has changed meanwhile is dropped", () => {
  const before = follow(original(), [{ step: 2, action: 0 }]);
  const after = follow(before, [{ step: 2, action: 1 }]);
  assert.equal(updateBranch(after, before.current, { outline: outlineOf(0, [9]) }), after);
});

test("a clip's outline keeps its first step as it grows", () => {
  const outline = extendOutline(
    extendOutline(outlineOf(0, []), outlineOf(50, [1])),
    outlineOf(51, [2, 3]),
  );
  assert.deepEqual([outline.first, outline.scores, firstUnknownStep(outline)], [50, [1, 2, 3], 53]);
});

test("a branch is compared with the original once its game is over", () => {
  const playing = follow(original(), [{ step: 2, action: 0, mode: "soft" }]);
  assert.deepEqual(summariseBranch(playing.current, playing), {
    change: "played, mode, from 2",
    steps: "…",
    score: "…",
  });
  const over = withOutline(playing, outlineOf(0, [0, 1, 1.5], { over: true }));
  assert.deepEqual(summariseBranch(over.current, over), {
    change: "played, mode, from 2",
    steps: "none",
    score: "1.5 (−2.5)",
  });
  assert.deepEqual(summariseBranch(over.all[0], over), { change: "", steps: "at 3", score: "4" });
});

test("the timeline has this branch's bookmarks among its highlights", () => {
  const bookmark = { title: "Mine", seed: 0, step: 2, edits: [], node: 1 };
  const bookmarks = [
    bookmark,
    { ...bookmark, seed: 1 },
    { ...bookmark, edits: [{ step: 0, action: 1 }] },
  ];
  const marks = timelineMarks({
    model: ruleModel(),
    marks: { bookmarks },
    frame: frameAt(0),
    branches: original(),
  });
  assert.deepEqual(
    marks.map(({ kind, step }) => `${kind} ${step}`),
    ["life 1", "user 2", "life 3"],
  );
  assert.deepEqual(
    [nextMark(marks, 2, 1).step, nextMark(marks, 2, -1).step, nextMark(marks, 3, 1)],
    [3, 1, undefined],
  );
});

test("the loader fetches each branch to its end, and asks for no step twice", async () => {
  const viewer = await viewerAt(10);
  const { store, player, server } = viewer;
  mountOutlineLoader(viewer);
  await until(store, ({ branches }) => branches.current.outline.over);
  await player.edit({ action: 0 });
  await until(store, ({ branches }) => branches.all[1].outline.over);
  const asked = server.sent.filter(([event]) => event === "outline").map(([, { step }]) => step);
  assert.deepEqual(asked, [0, 7, 14, 10, 17]);
  assert.deepEqual(
    store.state.branches.all.map(({ outline }) => outline.scores.length),
    [21, 21],
  );
});

test("during manual play only the past is outlined", async () => {
  const { store } = await viewerAt(10);
  assert.equal(missingOutline(store.state).until, 20_000);
  assert.equal(missingOutline({ ...store.state, isManual: true }).until, 9);
});
