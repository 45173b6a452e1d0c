import assert from "node:assert/strict";
import { test } from "node:test";
import { cellsUnderBrush } from "../../static/js/viewer/state/brush-cells.js";
import { neighbouringStep } from "../../static/js/viewer/state/image-order.js";
import { actionForKeys, controlsForKeys } from "../../static/js/viewer/state/keys-to-action.js";
import { hasTraits, traitsOf } from "../../static/js/viewer/state/model-traits.js";
import { overlayMap, overlaySettings } from "../../static/js/viewer/state/node-overlay.js";
import { bookmarkSlides } from "../../static/js/viewer/state/slideshow.js";
import { emptyViewer, LAST_STEP, ruleModel, viewerAt } from "./fixtures.js";

test("a panel's watcher waits for a model, and a step wakes only those that use the frame", async () => {
  const { watch, load, player } = emptyViewer();
  const woken = [];
  const keys = [
    "frame",
    "tree",
    "tab",
    "activeEdits",
    "branches",
    "timelineMarks",
    "leafLogits",
    "edits",
  ];
  for (const key of keys) watch([key], () => woken.push(key));
  assert.deepEqual(woken, []);
  await load({ ref: "gallery/rules" }, false);
  assert.deepEqual(woken.splice(0), keys);
  await player.step();
  assert.deepEqual(woken, ["frame"]);
});

test("the same model keeps the user's choices, and another one resets them", async () => {
  const { store, load, selectNode } = await viewerAt(0);
  selectNode(1);
  store.set({ stepsPerSecond: 2, rival: 1, opacity: 0.3 });
  const { tree } = store.state;
  const choices = ({ node, stepsPerSecond, rival, opacity }) => [
    node,
    stepsPerSecond,
    rival,
    opacity,
  ];
  await load({ ref: "gallery/rules" }, false);
  assert.deepEqual(choices(store.state), [1, 2, 1, 0.3]);
  assert.equal(store.state.tree, tree);
  await load({ ref: "gallery/pixels" }, false);
  assert.deepEqual(choices(store.state), [undefined, 15, undefined, 0.3]);
  assert.equal(store.state.scene, "scene");
});

test("a second click lets a node go, and the Force control keeps the last question", async () => {
  const { store, toggleNode } = await viewerAt(0);
  const seen = [1, 1, 3].map((node) => {
    toggleNode(node);
    return [store.state.node, store.state.forcedQuestion, store.state.leafLogits];
  });
  assert.deepEqual(seen, [
    [1, 1, undefined],
    [undefined, 1, undefined],
    [3, 1, [0, 2]],
  ]);
});

test("following picks each frame's closest call, until a node is clicked", async () => {
  const { store, player, toggleNode } = await viewerAt(0);
  store.set({ followsClosestCall: true });
  assert.equal(store.state.node, 0);
  await player.step();
  assert.equal(store.state.node, 1);
  toggleNode(1);
  await player.step();
  assert.deepEqual([store.state.node, store.state.followsClosestCall], [1, false]);
});

test("naming a node gives a tree with that name, and keeps the folds", async () => {
  const { store, player } = await viewerAt(0);
  store.set({ folded: new Set([1]) });
  await player.ask("name", { node: 0, text: "Leaning" });
  assert.equal(store.state.tree.fullTitle(0), "Question 1: Leaning");
  assert.deepEqual(store.state.folded, new Set([1]));
});

test("the end of a game ends manual play", async () => {
  const { store, player } = await viewerAt(LAST_STEP - 1);
  store.set({ isManual: true });
  await player.step(0);
  assert.equal(store.state.isManual, false);
});

test("a linear leaf lays its choice's map over the game, or that of the clicked action", async () => {
  const { store, toggleNode } = await viewerAt(0, "gallery/pixels");
  assert.equal(overlayMap(store.state), undefined);
  assert.equal(overlaySettings(store.state).overlay, "none");
  toggleNode(1);
  assert.deepEqual([...overlayMap(store.state)], [1, 0, 0, 0]);
  toggleNode(1, 1);
  assert.deepEqual([...overlayMap(store.state)], [0, 1, 0, 0]);
  assert.deepEqual(overlaySettings(store.state), {
    node: 1,
    overlay: "weights",
    plane: null,
    action: 1,
  });
});

test("a part of the page shows only if the model has all its traits", () => {
  const traits = traitsOf(ruleModel({ recording: { has_original: false } }), true);
  assert.deepEqual(traits, ["tree", "features", "game", "recorded", "playable", "rules", "stored"]);
  assert.deepEqual(
    ["tree game", "tree served", null].map((needs) => hasTraits(traits, needs)),
    [true, false, true],
  );
});

test("images wrap around, among all of them or among the mistakes", () => {
  const model = ruleModel({ images: { count: 10, mistakes: [2, 7] } });
  const cases = [
    [9, 1, false],
    [0, -1, false],
    [2, 1, true],
    [7, 1, true],
    [2, -1, true],
  ];
  assert.deepEqual(
    cases.map((each) => neighbouringStep(model, ...each)),
    [0, 9, 7, 2, 7],
  );
});

test("a slideshow prefers the user's bookmarks, and then lives and rewards", async () => {
  const { state } = (await viewerAt(0)).store;
  const timelineMarks = ["close", "life"].map((kind, step) => ({ kind, step, title: kind }));
  const titles = (change) =>
    bookmarkSlides({ ...state, timelineMarks, ...change }).map(({ title }) => title);
  assert.deepEqual(titles({}), ["life"]);
  assert.deepEqual(titles({ marks: { bookmarks: [{ title: "Mine" }] } }), ["Mine"]);
});

test("keys choose the nearest action that the game has", () => {
  const actions = ["○", "•", "←", "↑", "←•"].map((glyph) => ({ glyph }));
  const presses = [[], [" "], ["ArrowLeft", "ArrowUp"], ["ArrowLeft", " "], ["ArrowDown"], ["4"]];
  assert.deepEqual(
    presses.map((keys) => actionForKeys(new Set(keys), actions)),
    [0, 1, 2, 4, 0, 3],
  );
  assert.deepEqual(
    controlsForKeys(
      new Set(["ArrowLeft"]),
      [
        [-1, 1],
        [-2, 2],
      ],
      [0.3, 0.4],
    ),
    [0.3, -2],
  );
});

test("the brush finds its cells in a view that is cropped", () => {
  const view = { shape: [1, 5, 10], screen: { top: 50, bottom: 100, height: 100 } };
  assert.deepEqual([...cellsUnderBrush(view, [0.3, 0.65])], [12, 13]);
  assert.deepEqual([...cellsUnderBrush(view, [0.3, 0.2])], []);
});
