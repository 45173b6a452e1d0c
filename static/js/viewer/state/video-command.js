// The Keep tab offers the command that films what the viewer shows, or says why there is none.

/** @import { LoadedState } from "./viewer-state.js" */

import { isChanged } from "./drafting.js";

/** Linux refuses an argument of more than 128 KiB. */
const LONGEST_EDITS = 100_000;
/** A video holds at most 10,000 steps, so that of a long game begins where a clip would. */
const MOST_STEPS_BEFORE = 9_000;

export const VIDEO_KEYS = /** @type {const} */ ([
  "model",
  "frame",
  "edits",
  "tree",
  "node",
  "overlay",
  "followsClosestCall",
]);

/** @param {string} word */
const quoted = (word) => (/^[\w./+@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {string} words */
const refusal = (words) => ({ words, command: "" });

/**
 * @param {Pick<LoadedState, (typeof VIDEO_KEYS)[number]>} state
 * @returns {{words: string, command: string}}
 */
export function videoAdvice({ model, frame, edits, tree, node, overlay, followsClosestCall }) {
  const { summary, images, recording } = model;
  const changes = edits.length ? JSON.stringify(edits) : "";
  if (isChanged(model)) return refusal("A draft cannot be filmed until it is saved.");
  if (recording && !recording.has_original) {
    return refusal("This cannot be filmed, as its model is not stored. Page to send replays it.");
  }
  if (images && frame.label === null) return refusal("A drawing cannot be filmed.");
  if (changes.length > LONGEST_EDITS) {
    return refusal("This branch has too many changes to be filmed. Page to send replays it.");
  }
  const isQuestion = node !== undefined && !followsClosestCall && !tree?.isLeaf(node);
  const flags = {
    seed: images ? undefined : frame.seed,
    step: (images ? frame.step : Math.max(0, frame.step - MOST_STEPS_BEFORE)) || undefined,
    question: isQuestion ? node + 1 : undefined,
    overlay: model.pixels && overlay === "evidence" ? overlay : undefined,
    edits: changes || undefined,
  };
  const given = Object.entries(flags).filter(([, value]) => value !== undefined);
  const options = given.map(([flag, value]) => `--${flag} ${quoted(`${value}`)}`);
  return {
    words: changes ? "For a video with your changes, run" : "For a video, run",
    command: ["gray record", quoted(summary.ref), ...options].join(" "),
  };
}
