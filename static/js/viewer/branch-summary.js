// These words say what a branch changed, and how its game ends beside the original's.

/** @import { Branch, Branches } from "./state/branches.js" */

import { formatScore } from "../shared/format.js";
import { firstUnknownStep } from "./state/branches.js";

const KINDS = { action: "played", forced: "forced", erased: "erased", held: "held", mode: "mode" };

/** @param {Branches} branches */
export const hasLives = ({ all }) => all[0].outline.highlights.some(({ kind }) => kind === "life");

/** @param {Branch} branch */
const finalScore = ({ outline }) => outline.scores.at(-1) ?? 0;

/**
 * What is not yet known shows as an ellipsis.
 * @param {Branch} branch
 * @param {Branches} branches
 */
export function summariseBranch(branch, branches) {
  const [{ number, edits, from, outline }, [original]] = [branch, branches.all];
  const kinds = Object.entries(KINDS).filter(([key]) => edits.some((edit) => key in edit));
  const did = kinds.map(([, word]) => word).join(", ") || "no change yet";

  const since = number ? from : branches.current.from;
  const loss = outline.highlights.find(({ kind, step }) => kind === "life" && step >= since);
  const end = hasLives(branches) ? "none" : (firstUnknownStep(outline) - 1).toLocaleString("en");

  const gain = finalScore(branch) - finalScore(original);
  const against =
    number && original.outline.over && !original.outline.fault
      ? ` (${gain < 0 ? "" : "+"}${formatScore(gain)})`
      : "";
  return {
    change: number ? `${did}, from ${from}` : "",
    steps: loss ? `at ${loss.step.toLocaleString("en")}` : outline.over ? end : "…",
    score: outline.fault
      ? "failed"
      : outline.over
        ? formatScore(finalScore(branch)) + against
        : "…",
  };
}
