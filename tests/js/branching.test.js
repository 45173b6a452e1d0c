// Seeded users drive, change, rewind and branch at random, and no promise about branches may break.

import assert from "node:assert/strict";
import { test } from "node:test";
import { NO_EDITS } from "../../static/js/shared/edits.js";
import { addressFields } from "../../static/js/viewer/state/address.js";
import { keepOutline } from "../../static/js/viewer/state/branches.js";
import { branchHere, switchToBranch } from "../../static/js/viewer/state/branching.js";
import { LAST_STEP, outlineOf, viewerAt } from "./fixtures.js";

const [USERS, DEEDS] = [60, 50];
const STEPS = [...Array(LAST_STEP + 2).keys()];
const CHANGES = [
  { mode: "soft" },
  { mode: null },
  { forced: [[0, true]] },
  { forced: [] },
  { held: [[1, 0.5]] },
  { action: null },
];

/** The course lists what is in force at each step, as the server would work it out. */
function courseOf(edits) {
  let now = NO_EDITS;
  return STEPS.map((at) => {
    const { step, ...change } = edits.find((edit) => edit.step === at) ?? {};
    now = { ...now, ...change };
    return now;
  });
}

/** In this game, a step's score tells all that was done up to it. */
const scoresOf = (edits) =>
  courseOf(edits).map((_, step, all) => JSON.stringify(all.slice(0, step + 1)));
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function randomChoices(seed) {
  let state = seed;
  return (options) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return options[Math.floor((state / 2 ** 32) * options.length)];
  };
}

/** A deed that changes the game returns what is to be in force at its step. */
function deedsOf(viewer, pick, moves) {
  const { store, player } = viewer;
  let asked = store.state.branches.current;
  async function move() {
    const [{ step, over }, action] = [store.state.frame, pick([0, 0, 1])];
    if (over) return undefined;
    store.set({ isManual: true });
    moves.add(`${step} ${action}`);
    await player.step(action);
    return { action };
  }
  return {
    move,
    moveAgain: move,
    async change() {
      const change = pick(CHANGES);
      await player.edit(change);
      return change;
    },
    takeOver: () => store.set({ isManual: true }),
    handBack: () => player.handBack(),
    async seek() {
      await viewer.seek(Math.max(0, store.state.frame.step + pick([-9, -2, -1, -1, 1, 3])));
    },
    switchBranch: () => switchToBranch(viewer, pick(store.state.branches.all).number),
    branchHere: () => branchHere(viewer),
    bookmark() {
      const { marks, edits, frame } = store.state;
      const added = { title: `${marks.bookmarks.length}`, seed: 0, step: frame.step, edits };
      store.set({ marks: { ...marks, bookmarks: [...marks.bookmarks, added] } });
    },
    async visitBookmark() {
      const bookmark = pick(store.state.marks.bookmarks);
      if (bookmark) await viewer.visit(bookmark);
    },
    receiveOutline() {
      const outline = outlineOf(0, scoresOf(asked.edits), { over: true });
      store.set({ branches: keepOutline(store.state.branches, asked, outline) });
      asked = store.state.branches.current;
    },
  };
}

function checkState(state, moves) {
  const { branches, edits, marks, timelineMarks } = state;
  assert.deepEqual([branches.current.edits, addressFields(state).edits], [edits, edits]);
  assert.deepEqual(branches.all[0].edits, []);
  assert.ok(branches.all.includes(branches.current));
  for (const { edits: own, outline } of branches.all) {
    for (const [step, { action }] of courseOf(own).entries())
      assert.ok(action === null || moves.has(`${step} ${action}`), "a move that nobody made");
    assert.deepEqual(outline.scores, scoresOf(own).slice(0, outline.scores.length));
  }
  const reached = marks.bookmarks.filter(({ edits: own, step }) =>
    isSame(courseOf(own).slice(0, step), courseOf(edits).slice(0, step)),
  );
  const titles = (list) => list.map(({ title }) => title).sort();
  assert.deepEqual(titles(timelineMarks), titles(reached));
}

function checkDeed(name, change, before, after) {
  const { step } = before.frame;
  const [old, now] = [before, after].map(({ edits }) => courseOf(edits));
  const isChange = change && !isSame({ ...old[step], ...change }, old[step]);
  if (isChange)
    assert.deepEqual(now.slice(0, step + 1), [...old.slice(0, step), { ...old[step], ...change }]);
  else if (name === "branchHere") {
    assert.deepEqual(now.slice(0, step + 1), old.slice(0, step + 1));
    assert.equal(after.branches.current.number, before.branches.all.at(-1).number + 1);
  } else if (!["switchBranch", "visitBookmark"].includes(name)) assert.deepEqual(now, old);

  const isFull = before.branches.all.length === 7;
  for (const branch of before.branches.all) {
    const kept = after.branches.all.find(({ number }) => number === branch.number);
    const isCurrent = branch === before.branches.current;
    if (!kept) assert.ok(isFull && !isCurrent, "a branch is gone");
    else if (!isChange || !isCurrent) {
      assert.deepEqual(kept.edits, branch.edits);
      if (name !== "receiveOutline") assert.equal(kept.outline, branch.outline);
    } else if (!branch.isCopy) {
      const later = ({ edits }) => edits.filter((edit) => edit.step > step);
      if (later(branch).length) assert.deepEqual(later(kept), later(branch));
      if (old[step].action !== null)
        assert.equal(courseOf(kept.edits)[step].action, old[step].action);
    }
  }
}

test("no deed overwrites a later change, invents a move, or hides a bookmark that is reached", async () => {
  for (let seed = 1; seed <= USERS; seed += 1) {
    const [viewer, pick, moves] = [await viewerAt(8), randomChoices(seed), new Set()];
    const [deeds, done] = [deedsOf(viewer, pick, moves), []];
    while (done.length < DEEDS) {
      const [name, before] = [pick(Object.keys(deeds)), viewer.store.state];
      done.push(`${name} at ${before.frame.step}`);
      const change = await deeds[name]();
      try {
        checkState(viewer.store.state, moves);
        checkDeed(name, change, before, viewer.store.state);
      } catch (cause) {
        throw new Error(`Seed ${seed}: ${done.join(", ")}\n${cause.message}`, { cause });
      }
    }
  }
});

test("a drive that begins with another branch's moves leaves that branch alone", async () => {
  const viewer = await viewerAt(5);
  const drive = async (...actions) => {
    viewer.store.set({ isManual: true });
    for (const action of actions) await viewer.player.step(action);
  };
  await drive(0);
  await viewer.visit({ seed: 0, step: 5, edits: [] });
  await drive(0, 0);
  const ends = viewer.store.state.branches.all.map(({ edits }) => edits.at(-1)?.step);
  assert.deepEqual(ends, [undefined, 6, 7]);
});

test("a copy takes the next change, even one that replaces the move at its step", async () => {
  const viewer = await viewerAt(5);
  await viewer.player.step(0);
  await viewer.seek(5);
  await branchHere(viewer);
  await viewer.player.step(1);
  const moves = viewer.store.state.branches.all.map(({ edits }) => edits[0]?.action);
  assert.deepEqual(moves, [undefined, 0, 1]);
});
