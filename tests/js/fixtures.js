// The tests share two tiny trees, and a server that plays a game of counting steps.

import { NO_EDITS } from "../../static/js/shared/edits.js";
import { RefusalError } from "../../static/js/shared/refusal-error.js";
import { createViewerContext } from "../../static/js/viewer/context.js";
import { Tree } from "../../static/js/viewer/tree/tree.js";

export const LAST_STEP = 20;
export const floats = (...values) => new Float32Array(values).buffer;
export const treeOf = (model) => new Tree(model, model.tree, model.marks.names);

/**
 * Question 0 asks `angle > 0.5`. No leads to leaf 2, and yes to question 1.
 * Question 1 asks `angle + 2 spin > 1`, and leads to leaves 3 and 4.
 */
export function ruleModel(changes = {}) {
  return {
    summary: {
      id: "rules",
      ref: "gallery/rules",
      name: "rules",
      kind: "tree",
      game: "Pole",
      leaves: 3,
      complexity: { numbers: 8 },
    },
    mode: "hard",
    actions: [
      { name: "Left", glyph: "←" },
      { name: "Right", glyph: "→" },
    ],
    bounds: [],
    choices: [],
    features: [
      { name: "angle", unit: "rad" },
      { name: "spin", unit: "" },
    ],
    pixels: null,
    images: null,
    recording: null,
    replay: null,
    marks: { names: {}, bookmarks: [] },
    forms: { questions: [{ terms: [[0, 1]], threshold: 0.5, below: false }], leaves: [] },
    tree: {
      children: [
        [2, 1],
        [3, 4],
      ],
      weights: floats(1, 0, 1, 2),
      bias: [-0.5, -1],
      sharpness: [1, 1],
      values: [
        [1, 0],
        [0, 2],
        [-1, 3],
      ],
      slopes: null,
      centre: floats(0, 0),
      spread: floats(1, 1),
      rules: {
        questions: [
          { rule: "angle > 0.5", threshold: 0.5, usual: 1 },
          { rule: "angle + 2 spin > 1", threshold: 1, usual: 1 },
        ],
        leaves: [["Left"], ["Right"], ["Right"]],
        ranges: [
          [-1, 0, 1],
          [-1, 0, 1],
        ],
      },
    },
    ...changes,
  };
}

/** The tree has one question and two linear leaves, on one plane of 2 × 2 cells. */
export function pixelModel() {
  return ruleModel({
    forms: null,
    summary: {
      id: "pixels",
      ref: "gallery/pixels",
      name: "pixels",
      kind: "tree",
      game: "Dots",
      leaves: 2,
      complexity: { numbers: 12 },
    },
    features: [],
    pixels: {
      shape: [1, 2, 2],
      planes: ["brightness"],
      screen: { width: 2, height: 2, top: 0, bottom: 2 },
      player: null,
    },
    tree: {
      children: [[1, 2]],
      weights: floats(2, -1, 0, 4),
      bias: [-1],
      sharpness: [0.5],
      values: [
        [0, 1],
        [0, 0],
      ],
      slopes: floats(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1),
      centre: floats(10, 10, 10, 10),
      spread: floats(3, 3, 3, 0),
      rules: null,
      planes: [{ title: "brightness", cause: "A bright spot" }],
    },
  });
}

export function frameAt(step, changes = {}) {
  return {
    seed: 0,
    step,
    score: 10 * step,
    over: step >= LAST_STEP,
    png: null,
    observation: new Uint8Array([14, 12, 10, 10]).buffer,
    state: [1, 0.25],
    action: 1,
    route: { path: [0, 1, 4], margins: [0.5, step % 2 ? 0.1 : 0.9], phi: 5 },
    meddling: { ...NO_EDITS },
    checksum: 1000 + step,
    label: null,
    slide: [0, 0],
    ...changes,
  };
}

export function outlineOf(first, scores, changes = {}) {
  const [confidence, leaves, differs] = [1, 4, false].map((value) => scores.map(() => value));
  const checksums = scores.map((_, step) => 1000 + first + step);
  const ending = {
    plotted: scores.map(() => [1, 0.25, 1]),
    highlights: [],
    over: false,
    fault: "",
  };
  return { first, scores, confidence, leaves, differs, checksums, ...ending, ...changes };
}

const draftOf = (model, revisions) => ({
  ...model,
  summary: { ...model.summary, id: JSON.stringify(revisions) },
  draft: { parent: model.summary.id, revisions, changed: [] },
});

/** The server logs each request in `sent`, and a test can cut its connection. */
export function fakeServer() {
  const server = { sent: [], isUp: true };
  let [model, seed, step] = [undefined, 0, 0];
  const frame = () => frameAt(step, { seed, ...(model.pixels && { state: [] }) });
  const handlers = {
    load(request) {
      const found = [ruleModel(), pixelModel()].find(({ summary }) => summary.ref === request.ref);
      if (!found) throw new RefusalError("There is no such model.");
      model = request.revisions?.length ? draftOf(found, request.revisions) : found;
      return { model, frame: handlers.reset(request) };
    },
    reset(request) {
      if (Number.isNaN(request.step)) throw new RefusalError("A step is a number.");
      [seed, step] = [request.seed ?? 0, Math.min(request.step ?? 0, LAST_STEP)];
      return frame();
    },
    step: () => handlers.reset({ seed, step: step + 1 }),
    watch({ rival }) {
      if (rival > 1) throw new RefusalError("There are 2 choices.");
      return frame();
    },
    name: ({ node, text }) => ({
      marks: { names: { [node]: { text, by: "user" } }, bookmarks: [] },
      frame: frame(),
    }),
    export: () => new Promise((finishExport) => Object.assign(server, { finishExport })),
    outline({ step: first }) {
      const steps = [first, first + 1, first + 2, first + 3, first + 4, first + 5, first + 6];
      const known = steps.filter((each) => each <= LAST_STEP);
      return outlineOf(
        first,
        known.map((each) => 10 * each),
        { over: known.includes(LAST_STEP) },
      );
    },
  };
  server.connect = (listeners) => {
    Object.assign(server, listeners);
    return {
      isConnected: () => server.isUp,
      async ask(event, request) {
        server.sent.push([event, structuredClone(request)]);
        return handlers[event](request);
      },
    };
  };
  return server;
}

export function emptyViewer() {
  const server = fakeServer();
  const options = { connect: server.connect, isExported: false, loadScene: async () => "scene" };
  return { server, ...createViewerContext(options) };
}

/** The viewer is paused at the step, and its server's log is empty. */
export async function viewerAt(step, ref = "gallery/rules") {
  const viewer = emptyViewer();
  await viewer.load({ ref, step }, false);
  viewer.server.sent.length = 0;
  return viewer;
}

/** The promise resolves once the store's state passes the check. */
export const until = (store, check) =>
  new Promise((resolve) =>
    store.watch(Object.keys(store.state), (state) => check(state) && resolve()),
  );
