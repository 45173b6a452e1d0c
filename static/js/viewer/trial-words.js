// These functions put a draft's score into words, beside that of the stored tree.

/** @import { DraftTrial, TrialRow } from "../shared/messages.js" */

import { formatNumber, formatScore } from "../shared/format.js";

/**
 * A difference shows as many places as its interval needs. It has a tone if that leaves out zero.
 * @param {TrialRow} row
 */
export function describeRow({ original, draft, difference: { mean, low, high }, more_is_better }) {
  const margin = high - mean;
  const [lead, width] = [mean, margin].map((own) =>
    formatNumber(own, 4 * (margin || Math.abs(mean))),
  );
  const verdict = more_is_better === low > 0 ? "passed" : "failed";
  return {
    means: `${formatScore(original)} → ${formatScore(draft)}`,
    difference: low || high ? `${mean > 0 ? "+" : ""}${lead} ± ${width}` : "no difference",
    tone: low <= 0 && high >= 0 ? "" : more_is_better === null ? "clear" : verdict,
  };
}

/** @param {DraftTrial | undefined} trial */
export function describeProgress(trial) {
  if (!trial?.games) return "Scoring…";
  const { games, planned, mode } = trial;
  return games < planned ? `${games} of ${planned} games…` : `${games} games, mode ${mode}`;
}

/** @param {DraftTrial} trial */
export const describeMethod = ({ first_seed, games }) =>
  `The stored tree → the draft, as means of ${games} games on the same seeds, from ${first_seed.toLocaleString("en")} up. ± is the 95\u00a0% interval of the difference.`;
