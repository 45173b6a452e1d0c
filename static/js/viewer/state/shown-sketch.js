/** @import { LoadedState } from "./viewer-state.js" */

/**
 * A chosen question is drawn alone. Until its drawing has come, the path's questions stay.
 * @param {Pick<LoadedState, "frame" | "node">} state
 */
export function shownSketch({ frame, node }) {
  return frame.question_sketches.find(([question]) => question === node)?.[1] ?? frame.sketch;
}
