import assert from "node:assert/strict";
import { test } from "node:test";
import { connectPlayback } from "../../static/js/viewer/embedded-episode.js";
import { frameAt, LAST_STEP, ruleModel, until, viewerAt } from "./fixtures.js";

test("of many seeks in a row, only the last is sent", async () => {
  const { player, server } = await viewerAt(0);
  await Promise.all([3, 9, 5].map((step) => player.seek(step)));
  assert.deepEqual(server.sent, [["reset", { seed: 0, step: 5 }]]);
});

test("quick jumps add up, and stop at the first step", async () => {
  const { player, server } = await viewerAt(2);
  await Promise.all([0, 1, 2].map(() => player.jump(({ frame }) => frame.step - 1)));
  assert.deepEqual(
    server.sent.map(([, { step }]) => step),
    [1, 0, 0],
  );
});

test("edits in a row go as one, and another seed drops them", async () => {
  const { player, server, store } = await viewerAt(4);
  await Promise.all([player.edit({ mode: "soft" }), player.edit({ erased: [1] })]);
  const edits = [{ step: 4, mode: "soft", erased: [1] }];
  assert.deepEqual(server.sent, [["reset", { seed: 0, step: 4, edits }]]);
  await player.reset({ seed: 0, step: 0 });
  assert.deepEqual(store.state.edits, edits);
  await player.reset({ seed: 1, step: 0 });
  assert.deepEqual(store.state.edits, []);
});

test("playing stops at a given step and at the end, and then takes the next seed", async () => {
  const { player, store } = await viewerAt(0);
  await player.play(6, 1000);
  assert.deepEqual([store.state.frame.step, store.state.isPlaying], [6, false]);
  await player.play(Infinity, 1000);
  assert.equal(store.state.frame.step, LAST_STEP);
  await player.play(2, 1000);
  assert.deepEqual([store.state.frame.seed, store.state.frame.step], [1, 2]);
});

test("a user's move is one edit while it stays the same, and the model plays on after it", async () => {
  const { player, store } = await viewerAt(3);
  player.readUserMove = () => 0;
  store.set({ isManual: true });
  await player.step();
  await player.step();
  assert.deepEqual(store.state.edits, [
    { step: 3, action: 0 },
    { step: 5, action: null },
  ]);
  player.handBack();
  assert.equal(store.state.isManual, false);
});

test("a refusal is shown, and leaves the game as it was", async () => {
  const { load, store } = await viewerAt(3);
  assert.equal(await load({ ref: "nothing" }, true), false);
  const { notice, frame, isPlaying, isLoading } = store.state;
  assert.deepEqual(
    [notice, frame.step, isPlaying, isLoading],
    ["There is no such model.", 3, false, false],
  );
});

test("a connection that comes back resumes the same instant", async () => {
  const { player, server, store } = await viewerAt(3);
  await player.edit({ action: 0 });
  server.isUp = false;
  server.onLost();
  await player.step();
  assert.match(store.state.notice, /not answering/);
  server.isUp = true;
  server.onBack();
  await until(store, ({ notice }) => !notice);
  assert.deepEqual(server.sent.at(-1), [
    "load",
    { ref: "gallery/rules", id: "rules", seed: 0, step: 3, edits: [{ step: 3, action: 0 }] },
  ]);
});

test("a model that is loaded during play opens at its first step", async () => {
  const { player, load, store } = await viewerAt(0);
  const playing = player.play(Infinity, 1000);
  await Promise.all([load({ ref: "gallery/pixels" }, false), playing]);
  assert.deepEqual([store.state.modelId, store.state.frame.step], ["pixels", 0]);
});

test("the game steps on while a file is made", async () => {
  const { player, server, store } = await viewerAt(3);
  const file = player.ask("export", { format: "png" });
  await player.step();
  assert.equal(store.state.frame.step, 4);
  server.finishExport({ name: "step-3.png" });
  assert.deepEqual(await file, { name: "step-3.png" });
  assert.deepEqual(
    server.sent.map(([event]) => event),
    ["export", "step"],
  );
});

test("a draft is opened on the content of its stored tree", async () => {
  const { drafting, server } = await viewerAt(3);
  for (const node of [0, 1]) await drafting.revise(() => ({ do: "collapse", node }));
  assert.deepEqual(
    server.sent.map(([, { id }]) => id),
    ["rules", "rules"],
  );
});

test("an exported episode answers within its own steps", async () => {
  const frames = [5, 6, 7].map((step) => frameAt(step));
  const { ask } = connectPlayback({ model: ruleModel(), frames });
  assert.equal((await ask("load", { ref: "", step: 6 })).frame.step, 6);
  assert.equal((await ask("step", null)).step, 7);
  assert.equal((await ask("step", null)).step, 7);
  assert.equal((await ask("reset", { step: 0 })).step, 5);
  await assert.rejects(ask("save", {}), /exported page/);
});
