import assert from "node:assert/strict";
import { test } from "node:test";
import { createLabContext } from "../../static/js/lab/context.js";
import { currentProfile, listingsInOrder, suitsTreeType } from "../../static/js/lab/lab-state.js";

const LISTINGS = [
  { profile: "gallery", items: [] },
  { profile: "default", items: [] },
  {
    profile: "mine",
    items: [
      { ref: "mine/old", created: "2020" },
      { ref: "mine/new", created: "2021" },
    ],
  },
];

test("a profile that is gone, or the gallery, gives way to the default", () => {
  assert.deepEqual(
    ["mine", "gone", "gallery"].map((chosenProfile) =>
      currentProfile({ listings: LISTINGS, chosenProfile }),
    ),
    ["mine", "default", "default"],
  );
});

test("the chosen profile stands until the listings are here", () => {
  assert.equal(currentProfile({ listings: [], chosenProfile: "mine" }), "mine");
});

test("the current profile's newest model is offered first", () => {
  const inOrder = listingsInOrder({ listings: LISTINGS, chosenProfile: "mine" });
  assert.deepEqual(
    inOrder.map(({ profile }) => profile),
    ["mine", "gallery", "default"],
  );
  assert.deepEqual(
    inOrder[0].items.map(({ ref }) => ref),
    ["mine/new", "mine/old"],
  );
});

test("a field suits the tree types that it lists by their whole names", () => {
  assert.deepEqual(
    ["one two", "twofold", "", undefined].map((fitters) => suitsTreeType(fitters, "two")),
    [true, false, false, true],
  );
});

test("the models are fetched again once for each job that ends", async (t) => {
  const states = ["running", "done", "done"];
  const paths = [];
  t.mock.method(globalThis, "setTimeout", () => 0);
  t.mock.method(globalThis, "fetch", async (path) => {
    paths.push(path);
    return Response.json(path === "/api/jobs" ? [{ id: "1", state: states.shift() }] : LISTINGS);
  });
  const { refreshJobs } = createLabContext("mine");
  await Promise.all([refreshJobs(), refreshJobs(), refreshJobs()]);
  assert.deepEqual(paths, ["/api/jobs", "/api/jobs", "/api/profiles", "/api/jobs"]);
});
