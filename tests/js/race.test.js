import assert from "node:assert/strict";
import { test } from "node:test";
import { RaceLoop } from "../../static/js/race/race-loop.js";
import {
  chooseSides,
  describeStanding,
  frontTreesAmong,
  rivalOf,
  withScore,
} from "../../static/js/race/race-state.js";
import { Store } from "../../static/js/shared/store.js";
import { fakeServer, frameAt, LAST_STEP, pixelModel, ruleModel, until } from "./fixtures.js";

const MODELS = [
  { ref: "gallery/pong-tree", game: "Pong", oracle: "gallery/pong-oracle" },
  { ref: "gallery/pong-oracle", game: "Pong" },
  { ref: "own/lonely", game: "Pole" },
];

test("a model races its oracle, or another model of its game, or itself", () => {
  assert.deepEqual(
    MODELS.map(({ ref }) => rivalOf(MODELS, ref)),
    ["gallery/pong-oracle", "gallery/pong-tree", "own/lonely"],
  );
});

test("an unknown model is named, and the usual one takes its place", () => {
  assert.deepEqual(chooseSides(MODELS, new URLSearchParams("left=gone")), {
    refs: ["gallery/pong-tree", "gallery/pong-oracle"],
    unknown: "gone",
  });
});

test("a tree of a search's front races its search's oracle", () => {
  const ref = "gallery/pong-tree@7";
  const models = [...MODELS, ...frontTreesAmong(MODELS, [ref, "own/gone@7", "0"])];
  assert.equal(models.length, MODELS.length + 1);
  assert.equal(rivalOf(models, ref), "gallery/pong-oracle");
});

test("skipped steps get a score, and a finished game gets no more", () => {
  assert.deepEqual(withScore([0, 1], { step: 3, score: 7 }), [0, 1, 7, 7]);
  assert.deepEqual(withScore([0, 1], { step: 1, score: 1 }), [0, 1]);
});

const [RULES, PIXELS] = [ruleModel(), pixelModel()];
const renamed = (summary, changes) =>
  ruleModel({ summary: { ...RULES.summary, ...summary }, ...changes });
const standing = (rival, step) =>
  describeStanding({
    positions: [RULES, rival].map((model) => ({ model, frame: frameAt(step) })),
    scores: [
      [0, 1],
      [0, 2, 4],
    ],
  });

test("the standing names who leads, and who wins at the end", () => {
  assert.equal(standing(renamed({ name: "other" }), 2), "Step 2: other leads by 3.");
  assert.equal(standing(renamed({ ref: "own/rules" }), LAST_STEP), "Step 2: own/rules wins by 3.");
});

test("nobody wins across two games, or two sets of rules, or without a game", () => {
  const rivals = [PIXELS, renamed({}, { game_id: "windy" }), renamed({}, { replay: "No env." })];
  assert.deepEqual(
    rivals.map((rival) => standing(rival, LAST_STEP)),
    [
      "Step 2: Pole and Dots are different games, so neither wins.",
      "Step 2: they play Pole under different rules, so neither wins.",
      "Step 2: rules has no game to play here, so neither wins.",
    ],
  );
});

test("a side that was refused does not race from where it stood", async () => {
  const refs = ["gallery/rules", "gallery/rules"];
  const store = new Store({ refs, seed: 3, stepsPerSecond: 2000, positions: [], plotted: [] });
  const race = new RaceLoop(store, (listeners) => fakeServer().connect(listeners));
  await race.lineUp();
  store.set({ refs: refs.with(1, "own/gone"), seed: 4 });
  assert.equal(await race.lineUp(), false);
  await race.toggle();
  assert.deepEqual([store.state.isRacing, store.state.notice], [false, "There is no such model."]);
});

test("both sides are always stored at the same step, up to the end", async () => {
  const store = new Store({
    refs: ["gallery/rules", "gallery/pixels"],
    seed: 3,
    stepsPerSecond: 2000,
    positions: [],
    plotted: [],
  });
  const race = new RaceLoop(store, (listeners) => fakeServer().connect(listeners));
  assert.equal(await race.lineUp(), true);
  store.watch(["positions"], ({ positions: [left, right] }) =>
    assert.equal(left.frame.step, right.frame.step),
  );
  await race.play();
  assert.deepEqual(
    store.state.scores.map((scores) => [scores.length, scores.at(-1)]),
    [
      [21, 200],
      [21, 200],
    ],
  );
  assert.equal(store.state.isRacing, false);
  await until(store, ({ courses }) => courses[0].length === LAST_STEP + 1);
  assert.deepEqual(store.state.plotted[0], [0, 1]);
});
