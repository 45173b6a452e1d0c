import assert from "node:assert/strict";
import { test } from "node:test";
import { failureOf, fetchJson } from "../../static/js/shared/http.js";

test("a change carries a fresh token, and its id is encoded part by part", async (t) => {
  const { mock } = t.mock.method(globalThis, "fetch", async () =>
    Response.json({ token: "abc", ref: "p/b" }),
  );
  const reply = await fetchJson("PATCH /api/models/{id}", { id: "p/a #1", body: { name: "b" } });
  assert.equal(reply.ref, "p/b");
  assert.deepEqual(mock.calls[1].arguments, [
    "/api/models/p/a%20%231",
    { method: "PATCH", headers: { "X-CSRF-Token": "abc" }, body: '{"name":"b"}' },
  ]);
});

test("each way to fail has a message that is fit to show", async (t) => {
  for (const [answer, message] of [
    [async () => Response.json({ error: "No such job." }, { status: 400 }), /^No such job/],
    [async () => new Response("<html>", { status: 500 }), /terminal says why/],
    [async () => new Response("<html>", { status: 403 }), /lost its access/],
    [async () => new Response("<html>", { status: 502 }), /does not answer/],
    [async () => new Response("<html>Sign in"), /cannot be read \(status 200\)/],
    [async () => Response.json({}, { status: 404 }), /cannot be read \(status 404\)/],
    [() => Promise.reject(new TypeError()), /does not answer/],
  ]) {
    const { mock } = t.mock.method(globalThis, "fetch", answer);
    assert.match(await failureOf(fetchJson("GET /api/jobs")), message);
    mock.restore();
  }
});
