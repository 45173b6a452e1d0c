// What the page says about a model, a move and a node.

/** @import { Frame, Model, Route } from "./messages.js" */
/** @import { Tree } from "./tree.js" */

import { chanceOfRight, closestCall } from "./tree.js";

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}\u00a0%`;

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @param {Model} model */
export function describeModel({ summary, mode }) {
  const { ref, leaves, algo, steps, score } = summary;
  const facts = [
    ref,
    leaves ? counted(leaves, "leaf", "leaves") : `${algo}, ${counted(steps ?? 0, "step", "steps")}`,
    `mode ${mode}`,
  ];
  if (score) {
    const mean = score.mean.toLocaleString("en", { maximumFractionDigits: 1 });
    facts.push(`scores ${mean} over ${counted(score.episodes, "game", "games")}`);
  }
  return facts.join(" · ");
}

/**
 * @param {Model} model
 * @param {Frame} frame
 */
export function describeMove({ actions, mode }, { action, route }) {
  const move = actions[action].name;
  if (!route)
    return `The oracle chooses ${move}. It is a neural network, so it has no path to show.`;
  const closest = closestCall(route);
  if (closest === undefined) return `This tree asks nothing, and chooses ${move}.`;
  const numbers = route.path.slice(0, -1).map((node) => node + 1);
  const asked = `${numbers.length > 1 ? "Questions" : "Question"} ${numbers.join(" → ")}`;
  const lead = numbers.length > 1 ? "lead" : "leads";
  const outcome = {
    soft: `${lead} to the likeliest leaf, and all leaves together choose ${move}`,
    "soft-stochastic": `${lead} to a leaf that draws ${move}`,
  }[mode];
  const call = `The closest call is question ${closest + 1}: ${leaning(route.margins[closest])}.`;
  return `${asked} ${outcome ?? `${lead} to ${move}`}. ${call}`;
}

/**
 * @param {Tree} tree
 * @param {number | undefined} node
 * @param {Route} route
 * @param {string | undefined} plane The plane whose weights show, or none when evidence does.
 * @returns {[title: string, text: string]}
 */
export function describeNode(tree, node, route, plane) {
  if (node === undefined) {
    return [
      "Click a node to look inside",
      "Each small picture is a question about the screen. A click lays it over the game. A click on a leaf shows how it ranks the moves.",
    ];
  }
  if (tree.isLeaf(node)) {
    const move = tree.model.actions[tree.actionOf(node)].name;
    return [`${tree.title(node)} chooses ${move}`, ""];
  }
  const asked = route.path.includes(node) ? "says" : "is not asked now, and would say";
  const title = `${tree.title(node)} ${asked} ${leaning(route.margins[node])}`;
  if (!plane) {
    return [title, "What tipped it on this frame: blue pulls left, and amber pulls right."];
  }
  const more = plane === "motion" ? "Growing brighter" : `More ${plane}`;
  return [
    title,
    `Where it looks. ${more} on blue sends it left, and on amber sends it right. Clear places do not count.`,
  ];
}

/** @param {number} margin */
function leaning(margin) {
  return `${margin > 0 ? "right" : "left"}, ${percent(chanceOfRight(Math.abs(margin)))} sure`;
}
