// A mark on the timeline is a user's bookmark, or a highlight that the server has found.

/** @import { LoadedState } from "./viewer-state.js" */

import { firstDifference } from "../../shared/edits.js";

/** @import { Bookmark, Highlight } from "../../shared/messages.js" */
/** @typedef {{kind: Highlight["kind"] | "user", step: number, title: string, node?: number | null, overlay?: Bookmark["overlay"]}} TimelineMark */

/**
 * A bookmark is on the timeline of each branch that comes to its frame, whatever follows.
 * @param {Pick<LoadedState, "model" | "marks" | "frame" | "branches">} state
 * @returns {TimelineMark[]}
 */
export function timelineMarks({ model, marks, frame, branches: { current } }) {
  const first = model.recording?.first ?? 0;
  /** @type {TimelineMark[]} */
  const own = marks.bookmarks
    .filter(({ seed, step }) => seed === frame.seed && step >= first)
    .filter(({ edits, step }) => firstDifference(edits, current.edits) >= step)
    .map(({ step, title, node, overlay }) => ({ kind: "user", step, title, node, overlay }));
  return [...own, ...current.outline.highlights].sort((a, b) => a.step - b.step);
}

/**
 * @param {TimelineMark[]} marks
 * @param {number} here
 * @param {1 | -1} direction
 */
export function nextMark(marks, here, direction) {
  return direction > 0
    ? marks.find(({ step }) => step > here)
    : marks.findLast(({ step }) => step < here);
}
