import assert from "node:assert/strict";
import { test } from "node:test";
import { firstDifference, withEdit, withMove, withPair } from "../../static/js/shared/edits.js";

test("an edit drops the later ones, and joins one at the same step", () => {
  const edits = [
    { step: 2, action: 1 },
    { step: 5, mode: "soft" },
    { step: 9, action: 0 },
  ];
  assert.deepEqual(withEdit(edits, 5, { erased: [3] }), [
    { step: 2, action: 1 },
    { step: 5, mode: "soft", erased: [3] },
    { step: 6, action: null },
  ]);
});

test("a change to what is in force already keeps the later edits", () => {
  const edits = [{ step: 9, mode: "soft" }];
  assert.equal(withEdit(edits, 4, { action: null, forced: [] }), edits);
});

test("a move lasts one step, and a run of the same move is one edit", () => {
  const edits = [1, 1, 0].reduce((before, action, step) => withMove(before, step, action), []);
  assert.deepEqual(edits, [
    { step: 0, action: 1 },
    { step: 2, action: 0 },
    { step: 3, action: null },
  ]);
});

test("an edit that changes nothing is left out", () => {
  const edits = [{ step: 2, action: 1 }];
  assert.deepEqual(withEdit(edits, 4, { action: 1 }), edits);
  assert.deepEqual(withEdit(edits, 2, { action: null }), []);
  assert.deepEqual(withEdit(edits, 4, { action: null }), [...edits, { step: 4, action: null }]);
});

test("two games differ from the first edit that they do not share", () => {
  const shared = { step: 2, action: 1 };
  assert.equal(
    firstDifference([shared, { step: 9, action: 0 }], [shared, { step: 6, action: 0 }]),
    6,
  );
  assert.equal(firstDifference([], [shared]), 2);
  assert.equal(firstDifference([shared], [{ ...shared }]), Infinity);
});

test("pairs stay sorted, and only undefined removes one", () => {
  assert.deepEqual(withPair([[3, true]], 1, false), [
    [1, false],
    [3, true],
  ]);
  assert.deepEqual(withPair([[3, true]], 3, undefined), []);
});
