import assert from "node:assert/strict";
import { test } from "node:test";
import { openLink } from "../../static/js/viewer/open-link.js";
import {
  addressFields,
  formatAddress,
  parseAddress,
} from "../../static/js/viewer/state/address.js";
import { emptyViewer } from "./fixtures.js";

const PAGE = { origin: "http://host", pathname: "/viewer" };

async function opened(query) {
  const viewer = emptyViewer();
  await openLink(viewer, new URL(`http://host/viewer?${query}`));
  const { state } = viewer.store;
  viewer.player.pause();
  return state;
}

test("an address survives the round trip, with its edits after the #", () => {
  const edits = [{ step: 3, forced: [[0, true]] }];
  const address = formatAddress(
    { model: "a b/c", seed: 2, step: 0, node: 0, not: undefined, edits },
    PAGE,
  );
  assert.equal(address.split("#")[0], "http://host/viewer?model=a+b/c&seed=2&step=0&node=0");
  const { request, hasStep, node, not } = parseAddress(new URL(address));
  assert.deepEqual(request, { ref: "a b/c", clip: false, seed: 2, step: 0, edits });
  assert.deepEqual([hasStep, node, not], [true, 0, undefined]);
});

test("a clip wins over a model, and edits that are not JSON are passed on", () => {
  const { request } = parseAddress({ search: "?model=m&clip=c", hash: "#edits=[{" });
  assert.deepEqual(request, { ref: "c", clip: true, seed: 0, step: 0, edits: "[{" });
  assert.equal(parseAddress({ search: "", hash: "" }).request, undefined);
});

test("a link opens the state that it was made from", async () => {
  const query = "model=gallery/pixels&seed=4&step=7&node=0&overlay=evidence&not=1";
  const state = await opened(query);
  assert.equal(formatAddress(addressFields(state), PAGE), `http://host/viewer?${query}`);
  assert.deepEqual([state.isPlaying, state.notice], [false, ""]);
  assert.equal(addressFields({ ...state, node: undefined }).overlay, undefined);
});

test("a link without a step plays", async () => {
  assert.equal((await opened("model=gallery/rules")).isPlaying, true);
});

test("a link that is wrong in part is explained, and its model still opens", async () => {
  for (const [part, message] of [
    ["step=soon", /A step is/],
    ["step=0&node=9", /names a node/],
    ["step=0&not=7", /2 choices/],
    ["step=0&check=1", /not the frame/],
  ]) {
    const { notice, frame, node, rival } = await opened(`model=gallery/rules&${part}`);
    assert.match(notice, message);
    assert.deepEqual([frame.step, node, rival], [0, undefined, undefined]);
  }
});
