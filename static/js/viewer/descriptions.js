// These sentences describe a model and its nodes.

/** @import { Complexity, Frame, Model, DecisionPath, PlaneWords } from "../shared/messages.js" */
/** @import { Quantity } from "./state/quantities.js" */
/** @import { Tree } from "./tree/tree.js" */

import {
  formatCount,
  formatNumber,
  formatPercent,
  formatScore,
  formatSize,
} from "../shared/format.js";
import { isChanged } from "./state/drafting.js";
import { chanceOfRight, inputsOf } from "./tree/tree.js";

const FEW_QUANTITIES = 12;

/**
 * A formula may break only before a sign.
 * @param {string} formula
 */
function typeset(formula) {
  return formula.replaceAll(/ (?![-+><≥] )/g, "\u00a0").replaceAll(" -", " −");
}

/**
 * Objects are measured in quarters of a pixel at the finest, so their features show exactly.
 * @param {number} value
 * @param {Tree | undefined} tree
 * @param {number} feature
 */
export function formatReading(value, tree, feature) {
  if (!tree?.model.summary.objects && !tree?.model.features[feature].whole)
    return formatNumber(value, tree?.spread[feature]);
  return `${Number(value.toFixed(2))}`.replace("-", "−");
}

/** @param {Model} model */
export function describeModel(model) {
  const { summary, mode, images, marks } = model;
  const { ref, algo, steps, score, refined, search } = summary;
  const training = steps ? `${algo}, ${formatCount(steps, "step", "steps")}` : algo;
  const facts = [
    isChanged(model) ? `Unsaved draft of ${ref}` : ref,
    formatSize(summary) || training,
    `mode ${mode}`,
  ];
  if (score && images) {
    const count = formatCount(score.episodes, "test image", "test images");
    facts.push(`reads ${score.mean.toFixed(1)}\u00a0% of ${count} right`);
  } else if (score) {
    const mean = formatScore(score.mean);
    facts.push(`scores ${mean} over ${formatCount(score.episodes, "game", "games")}`);
  }
  if (search) facts.push(`fidelity ${formatPercent(search.verdict.fidelity / 100)}`);
  if (summary.parent && !isChanged(model)) facts.push(`edited from ${summary.parent}`);
  if (refined) facts.push("refined");
  if (Object.values(marks.names).some(({ by }) => by === "model"))
    facts.push("names guessed by an AI");
  return facts.join(" · ");
}

/**
 * @param {Complexity} size
 * @param {DecisionPath} route
 */
export function describeComplexity(size, { phi }) {
  const [now, shortest, mean, longest] = [
    phi,
    size.phi_shortest,
    size.phi_mean,
    size.phi_longest,
  ].map((value) => value.toFixed(2));
  const parameters = formatCount(size.parameters, "parameter", "parameters");
  const numbers = formatCount(size.numbers, "number", "numbers");
  return `${numbers} to read · Complexity Φ ${now} now (shortest ${shortest}, mean ${mean}, longest ${longest}) · ${parameters}, ${size.non_zero.toLocaleString("en")} not zero`;
}

/**
 * @param {Tree} tree
 * @param {number | undefined} node
 * @param {Frame} frame
 * @param {DecisionPath} route
 * @param {PlaneWords | undefined} plane This plane's weights show. Evidence has no plane.
 * @param {number} mapped A linear leaf shows the map of this action.
 * @returns {[title: string, text: string]}
 */
export function describePixelNode(tree, node, frame, route, plane, mapped) {
  const { actions, images } = tree.model;
  if (node === undefined) {
    const [seen, shown, answer] = images
      ? ["image", "image", "answer"]
      : ["screen", "game", "move"];
    const choosing = tree.slopes
      ? `A leaf has a map for each ${answer}, and the one that scores highest wins.`
      : `A click on a leaf shows how it ranks the ${answer}s.`;
    const setting = tree.slopes
      ? "A leaf has a map for each control."
      : "A leaf sets the controls.";
    const leaves = tree.isContinuous ? setting : choosing;
    return [
      "Click a node to look inside",
      `Each numbered picture is a question about the ${seen}. A click lays it over the ${shown}. ${leaves}`,
    ];
  }
  if (tree.isLeaf(node)) {
    const { name } = actions[mapped];
    if (tree.isContinuous) return describeControls(tree, node, frame, name, plane);
    const best = tree.rankingOf(node, inputsOf(frame)).map(([place]) => actions[place].name);
    const move = best.join(", ");
    if (!tree.slopes) return [`${tree.title(node)} chooses ${move}`, describeMask(tree, frame)];
    return [
      `${tree.title(node)} ${route.path.includes(node) ? "chooses" : "would choose"} ${move}`,
      plane
        ? `${plane.cause} speaks for ${name} where the map is amber, and against it where it is blue.`
        : `Amber is what speaks for ${name} now, and blue against.`,
    ];
  }
  const title = describeAnswer(tree, node, frame, route);
  if (!plane) {
    return [title, "What tipped it on this frame: blue speaks for no, and amber for yes."];
  }
  return [
    title,
    `Where it looks for ${plane.title}. ${plane.cause} speaks for no where the map is blue, and for yes where it is amber. Clear places do not count.`,
  ];
}

/**
 * @param {Tree} tree
 * @param {number} leaf
 * @param {Frame} frame
 * @param {string} mapped A linear leaf shows the map of this control.
 * @param {PlaneWords | undefined} plane
 * @returns {[title: string, text: string]}
 */
function describeControls(tree, leaf, frame, mapped, plane) {
  const sums = tree.logitsOf(leaf, inputsOf(frame));
  const settings = tree.model.bounds.map(([low, high], control) => {
    const value = Math.min(Math.max(sums[control], low), high);
    return `${tree.model.actions[control].name} ${formatNumber(value, (high - low) / 2)}`;
  });
  const map = plane
    ? `${plane.cause} raises ${mapped} where the map is amber, and lowers it where it is blue.`
    : `Amber is what raises ${mapped} now, and blue what lowers it.`;
  return [`${tree.title(leaf)} sets ${settings.join(", ")}`, tree.slopes ? map : ""];
}

/**
 * @param {Tree} tree
 * @param {Frame} frame
 */
const describeMask = (tree, { legal }) =>
  legal ? `It takes the best of its ${tree.hasChoices ? "options" : "moves"} that is legal.` : "";

/**
 * @param {Tree} tree
 * @param {number | undefined} node
 * @param {Frame} frame
 * @param {DecisionPath} route
 * @returns {[title: string, text: string]}
 */
export function describeRuleNode(tree, node, frame, route) {
  if (node === undefined || !tree.rules) {
    const hint = tree.model.summary.objects
      ? "On the game, the green dot is what the tree measures, and dashed lines are its limits. Click a question to see it alone."
      : "Click a node to look inside, and to name it.";
    return ["", hint];
  }
  if (tree.isLeaf(node)) {
    const lines = tree.rules.leaves[node - tree.inner];
    if (!tree.slopes && (tree.hasChoices || frame.legal)) {
      const text = [...lines, describeMask(tree, frame)].filter(Boolean).join("\n");
      return [`${tree.title(node)} ${tree.hasChoices ? "sets" : "chooses"}`, text];
    }
    if (!tree.isContinuous) {
      return [`${tree.title(node)} chooses ${lines[0]}`, lines.slice(1).map(typeset).join("\n")];
    }
    return [`${tree.title(node)} sets, within the bounds`, lines.map(typeset).join("\n")];
  }
  const { rule, usual, plain, allowance } = tree.rules.questions[node];
  const asked = tree.quantityAsked(node);
  if (asked) {
    const now = `Now ${asked.name} is ${tree.exactReading(node, frame.state)}.`;
    return [describeAnswer(tree, node, frame, route), `It says yes if ${rule}.\n${now}`];
  }
  const sum = formatNumber(tree.signOf(node) * tree.sumOf(node, frame.state), usual);
  return [
    describeAnswer(tree, node, frame, route),
    plain
      ? `${plain}${allowance && ` (${allowance})`}\nIt says yes if ${typeset(rule)}. The left side is now ${sum}.`
      : `Is ${typeset(rule)}?\nThe left side is now ${sum}.`,
  ];
}

/**
 * @param {Tree} tree
 * @param {number} node
 * @param {Frame} frame
 * @param {DecisionPath} route
 */
function describeAnswer(tree, node, { meddling }, { path, margins }) {
  const [title, answer] = [tree.title(node), tree.answer(margins[node] > 0)];
  if (meddling.forced.some(([forced]) => forced === node))
    return `${title} is forced to say ${answer}`;
  const asked = path.includes(node) ? "says" : "is not asked now, and would say";
  const sure = tree.rules ? "" : `, ${formatPercent(chanceOfRight(Math.abs(margins[node])))} sure`;
  return `${title} ${asked} ${answer}${sure}`;
}

/**
 * Of many quantities, those that a tree never asks about wait until they are wanted.
 * @param {Tree | undefined} tree
 * @param {Quantity} quantity
 */
export const isSetAside = (tree, { features }) =>
  tree !== undefined &&
  (Boolean(tree.model.summary.objects) || tree.quantities.length > FEW_QUANTITIES) &&
  !features.some((feature) => tree.uses(feature));
