// The Keep tab offers the command that films what the viewer shows, or says why there is none.

/** @import { LoadedState } from "./viewer-state.js" */

import { storedId } from "../../shared/episode-player.js";
import { isChanged } from "./drafting.js";

/** Linux refuses an argument of more than 128 KiB. */
const LONGEST_EDITS = 100_000;
/** A video holds at most 10,000 steps, so that of a long game begins where a clip would. */
const MOST_STEPS_BEFORE = 9_000;

export const VIDEO_KEYS = /** @type {const} */ ([
  "model",
  "listings",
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
 * A command takes a name, which may have passed to another model since this one was loaded.
 * @param {Pick<LoadedState, "model" | "listings">} state
 */
function presentRef({ model, listings }) {
  const [id, { ref }] = [storedId(model), model.summary];
  if (!listings) return ref;
  const refs = listings.flatMap(({ items }) =>
    items.flatMap((item) => {
      if (item.id === id) return [item.ref];
      const point = item.search?.curve.find((each) => each.id === id);
      return point?.names?.length ? [`${item.ref}@${point.names[0]}`] : [];
    }),
  );
  const profile = ref.slice(0, ref.indexOf("/") + 1);
  return refs.includes(ref) ? ref : (refs.find((own) => own.startsWith(profile)) ?? refs[0]);
}

/**
 * @param {Pick<LoadedState, (typeof VIDEO_KEYS)[number]>} state
 * @returns {{words: string, command: string}}
 */
export function videoAdvice(state) {
  const { model, frame, edits, tree, node, overlay, followsClosestCall } = state;
  const [{ images }, ref] = [model, presentRef(state)];
  const changes = edits.length ? JSON.stringify(edits) : "";
  if (isChanged(model)) return refusal("A draft cannot be filmed until it is saved.");
  if (!ref) {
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
    command: ["gray record", quoted(ref), ...options].join(" "),
  };
}
