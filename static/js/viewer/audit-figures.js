// An audit's charts show the same quantities as its sentences, and spell them in the same way.

/** @import { Audit, AuditScores, Estimate } from "../shared/messages.js" */

/** @typedef {[label: string, found: Estimate | null | undefined]} Row */

/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {[label: string, found: Estimate][]} rows
 * @property {[number, number]} range
 * @property {(value: number) => string} spell
 */

/**
 * Python, which writes the sentences, rounds a number's exact value, and a tie to the even digit.
 * @param {number} value
 * @param {number} places
 */
function spellFixed(value, places) {
  const format = new Intl.NumberFormat("en", {
    minimumFractionDigits: places,
    maximumFractionDigits: places,
    roundingMode: "halfEven",
    signDisplay: "negative",
  });
  return format.format(/** @type {`${number}`} */ (value.toFixed(60))).replace("-", "−");
}

/** @param {number} percent */
export const spellShare = (percent) => `${spellFixed(percent, 0)}\u00a0%`;

/**
 * This spells scores and losses as `Audit.spell` does. A game that pays 1 or 0 needs three places.
 * @param {Audit} audit
 * @returns {(points: number) => string}
 */
export function pointSpeller({ score: { tree, random } }) {
  const places = Math.max(Math.abs(tree.mean), Math.abs(random.mean)) <= 1 ? 3 : 1;
  return (points) => spellFixed(points, Math.abs(points) >= 1000 ? 0 : places);
}

/**
 * @param {Audit} audit
 * @returns {Chart[]}
 */
export function auditCharts(audit) {
  const { score, blind, masked, scrambled, fidelity, deletion } = audit;
  const spell = pointSpeller(audit);
  /** @type {(scores: AuditScores | null) => Row[]} */
  const players = (scores) => [
    ["Tree", scores?.tree],
    ["Oracle", scores?.oracle],
    ["Random play", scores?.random],
  ];
  // The score bar is hidden in all the games, so its score compares with the tree's.
  const bar = masked.find(({ hidden, is_seen }) => is_seen && hidden.startsWith("the score bar"));
  const scores = onOneScale(spell, [], {
    Score: [...players(score), ["Tree, score bar hidden", bar?.score]],
    "Blind play": [
      [`Always ${blind.action}`, blind.constant],
      ["Its moves, replayed", blind.replay],
    ],
    "After 100 random moves": players(scrambled),
  });
  // A part may be hidden in fewer games than the tree is scored in, so the two scores do not
  // compare. Its loss is measured in the same games.
  const losses = onOneScale(spell, [0], {
    "Points lost with a part hidden": masked.map(({ hidden, loss }) => [
      hidden.split(" (all outside rows")[0],
      loss,
    ]),
  });
  const shares = onOneScale(spellShare, [], {
    "Agrees with its oracle": [
      ["Overall", fidelity?.overall],
      ["Where it matters", fidelity?.critical],
    ],
    "Answers that flip, hiding": [
      ["Strongest evidence", deletion?.strongest],
      ["As much else", deletion?.others],
    ],
  });
  for (const chart of shares) chart.range = [0, 100];
  return [...scores, ...losses, ...shares];
}

/**
 * @param {Chart["spell"]} spell
 * @param {number[]} included The scale holds these values too.
 * @param {Record<string, Row[]>} rowsByTitle
 * @returns {Chart[]}
 */
function onOneScale(spell, included, rowsByTitle) {
  const known = Object.entries(rowsByTitle).map(([title, rows]) => ({
    title,
    rows: /** @type {Chart["rows"]} */ (rows.filter(([, found]) => found)),
  }));
  const ends = known.flatMap(({ rows }) => rows.flatMap(([, { low, high }]) => [low, high]));
  /** @type {Chart["range"]} */
  const range = [Math.min(...ends, ...included), Math.max(...ends, ...included)];
  return known.filter(({ rows }) => rows.length).map((chart) => ({ ...chart, range, spell }));
}
