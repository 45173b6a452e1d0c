import assert from "node:assert/strict";
import { test } from "node:test";
import { Store } from "../../static/js/shared/store.js";

test("a watcher runs at the start, and then only when one of its keys changes", () => {
  const [store, seen] = [new Store({ a: 1, b: 1 }), []];
  store.watch(["a"], ({ a }) => seen.push(a));
  for (const change of [{ b: 2 }, { a: 1 }, { a: 5 }]) store.set(change);
  assert.deepEqual(seen, [1, 5]);
  assert.deepEqual(store.state, { a: 5, b: 2 });
});

test("a schedule gathers changes into one run, although the state changes at once", () => {
  const [scheduled, seen] = [[], []];
  const store = new Store({ a: 0 }, { schedule: (flush) => scheduled.push(flush) });
  store.watch(["a"], ({ a }) => seen.push(a));
  store.set({ a: 1 });
  store.set({ a: 2 });
  assert.deepEqual([store.state.a, seen, scheduled.length], [2, [], 1]);
  store.flush();
  scheduled[0]();
  assert.deepEqual(seen, [2]);
});

test("a value that changes and changes back still wakes its watcher", () => {
  const [store, seen] = [new Store({ text: "" }, { schedule() {} }), []];
  store.watch(["text"], ({ text }) => seen.push(text));
  store.flush();
  store.set({ text: "typed" });
  store.set({ text: "" });
  store.flush();
  assert.deepEqual(seen, ["", ""]);
});

test("a watcher may change the state, and the others run after it has ended", () => {
  const [store, seen] = [new Store({ a: 0, b: 0 }), []];
  store.watch(["b"], ({ b }) => seen.push(`b ${b}`));
  store.watch(["a"], ({ a }) => {
    store.set({ b: a });
    seen.push(`a ${a}`);
  });
  store.set({ a: 3 });
  assert.deepEqual(seen, ["b 0", "a 0", "a 3", "b 3"]);
});

test("derived fields change together with their sources", () => {
  const derive = (next, previous) => ({ ...next, rise: next.a - previous.a });
  const [store, seen] = [new Store({ a: 1, rise: 0 }, { derive }), []];
  store.watch(["rise"], ({ rise }) => seen.push(rise));
  store.set({ a: 5 });
  assert.deepEqual(seen, [0, 4]);
});

test("a watcher that throws does not stop the store for good", () => {
  const [store, seen] = [new Store({ a: 0 }), []];
  store.watch(["a"], ({ a }) => assert.notEqual(a, 1));
  store.watch(["a"], ({ a }) => seen.push(a));
  assert.throws(() => store.set({ a: 1 }));
  store.set({ a: 2 });
  assert.deepEqual(seen, [0, 2]);
});
