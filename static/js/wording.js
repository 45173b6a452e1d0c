// What the page says about a model, a move and a node.

/** @import { Feature, Frame, Model, Route } from "./messages.js" */
/** @import { Tree } from "./tree.js" */

import { chanceOfRight, closestCall, inputsOf } from "./tree.js";

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}\u00a0%`;

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/**
 * With as many decimals as tell apart numbers of that usual size.
 * @param {number} value
 * @param {number} [usual]
 */
export function spellAbout(value, usual) {
  const places = usual ? Math.ceil(1.5 - Math.log10(usual)) : 3;
  return value.toFixed(Math.min(Math.max(places, 0), 12)).replace("-", "−");
}

/**
 * A formula that breaks only before a sign.
 * @param {string} formula
 */
function typeset(formula) {
  return formula.replaceAll(/ (?![-+>] )/g, "\u00a0").replaceAll(" -", " −");
}

/** @param {Feature} feature */
export function spellFeature({ name, unit }) {
  return unit ? `${name} (${unit})` : name;
}

/**
 * @param {Model} model
 * @param {Frame["action"]} action
 */
export function spellMove({ actions, bounds }, action) {
  if (!Array.isArray(action)) return actions[action].name;
  const coarse = action.length > 2 ? 10 : 1;
  const values = action.map((value, i) =>
    spellAbout(value, (coarse * (bounds[i][1] - bounds[i][0])) / 2),
  );
  return values.length > 1 ? values.join(", ") : `${actions[0].name} ${values[0]}`;
}

/** @param {Model} model */
export function describeModel({ summary, mode, images }) {
  const { ref, leaves, algo, steps, score, refined, search } = summary;
  const training = steps ? `${algo}, ${counted(steps, "step", "steps")}` : algo;
  const facts = [ref, leaves ? counted(leaves, "leaf", "leaves") : training, `mode ${mode}`];
  if (score && images) {
    const count = counted(score.episodes, "test image", "test images");
    facts.push(`reads ${score.mean.toFixed(1)}\u00a0% of ${count} right`);
  } else if (score) {
    const mean = score.mean.toLocaleString("en", { maximumFractionDigits: 1 });
    facts.push(`scores ${mean} over ${counted(score.episodes, "game", "games")}`);
  }
  if (search) facts.push(`fidelity ${percent(search.verdict.fidelity / 100)}`);
  if (refined) facts.push("refined");
  return facts.join(" · ");
}

/**
 * @param {import("./messages.js").Complexity} size
 * @param {Route} route
 */
export function describeComplexity(size, { phi }) {
  const [now, shortest, mean, longest] = [
    phi,
    size.phi_shortest,
    size.phi_mean,
    size.phi_longest,
  ].map((value) => value.toFixed(2));
  const parameters = counted(size.parameters, "parameter", "parameters");
  return `Complexity Φ ${now} now (shortest ${shortest}, mean ${mean}, longest ${longest}) · ${parameters}, ${size.non_zero.toLocaleString("en")} not zero`;
}

/**
 * @param {Model} model
 * @param {Frame} frame
 */
export function describeMove(model, { action, route }) {
  const named = `${model.images ? "the answer " : ""}${spellMove(model, action)}`;
  const move = Array.isArray(action) && action.length > 1 ? "these controls" : named;
  if (!route) return `The oracle chooses ${move}. It is a black box, so it has no path to show.`;
  const closest = closestCall(route);
  if (closest === undefined) return `This tree asks nothing, and chooses ${move}.`;
  const numbers = route.path.slice(0, -1).map((node) => node + 1);
  const asked = `${numbers.length > 1 ? "Questions" : "Question"} ${numbers.join(" → ")}`;
  const lead = numbers.length > 1 ? "lead" : "leads";
  const outcome = {
    soft: `${lead} to the likeliest leaf, and all leaves together choose ${move}`,
    "soft-stochastic": `${lead} to a leaf that draws ${move}`,
  }[model.mode];
  const end = model.tree?.slopes && !model.bounds.length ? `a leaf that chooses ${move}` : move;
  const sentence = `${asked} ${outcome ?? `${lead} to ${end}`}.`;
  if (!model.pixels && numbers.length === 1) return sentence;
  const answer = (model.pixels ? leaning : yesOrNo)(route.margins[closest]);
  return `${sentence} The closest call is question ${closest + 1}: ${answer}.`;
}

/**
 * @param {Tree} tree
 * @param {number | undefined} node
 * @param {Frame} frame
 * @param {Route} route
 * @param {string | undefined} plane The plane whose weights show, or none when evidence does.
 * @param {number} mapped The action whose map shows, of a linear leaf.
 * @returns {[title: string, text: string]}
 */
export function describePixelNode(tree, node, frame, route, plane, mapped) {
  const { actions, images } = tree.model;
  if (node === undefined) {
    const [seen, shown, answer] = images
      ? ["image", "image", "answer"]
      : ["screen", "game", "move"];
    const leaves = tree.slopes
      ? `A leaf has a map for each ${answer}, and the one that scores highest wins.`
      : `A click on a leaf shows how it ranks the ${answer}s.`;
    return [
      "Click a node to look inside",
      `Each numbered picture is a question about the ${seen}. A click lays it over the ${shown}. ${leaves}`,
    ];
  }
  const more = plane === "motion" ? "Growing brighter" : `More ${plane}`;
  if (tree.isLeaf(node)) {
    const move = actions[tree.actionOf(node, inputsOf(frame))].name;
    if (!tree.slopes) return [`${tree.title(node)} chooses ${move}`, ""];
    const { name } = actions[mapped];
    return [
      `${tree.title(node)} ${route.path.includes(node) ? "chooses" : "would choose"} ${move}`,
      plane
        ? `${more} on amber speaks for ${name}, and on blue against.`
        : `Amber is what speaks for ${name} now, and blue against.`,
    ];
  }
  const asked = route.path.includes(node) ? "says" : "is not asked now, and would say";
  const title = `${tree.title(node)} ${asked} ${leaning(route.margins[node])}`;
  if (!plane) {
    return [title, "What tipped it on this frame: blue pulls left, and amber pulls right."];
  }
  return [
    title,
    `Where it looks. ${more} on blue sends it left, and on amber sends it right. Clear places do not count.`,
  ];
}

/**
 * @param {Tree} tree
 * @param {number | undefined} node
 * @param {Frame} frame
 * @param {Route} route
 * @returns {[title: string, text: string]}
 */
export function describeRuleNode(tree, node, { state }, route) {
  if (node === undefined || !tree.rules) return ["", "Click a node to see its arithmetic."];
  if (tree.isLeaf(node)) {
    const lines = tree.rules.leaves[node - tree.inner];
    if (!tree.isContinuous) {
      return [`${tree.title(node)} chooses ${lines[0]}`, lines.slice(1).map(typeset).join("\n")];
    }
    return [`${tree.title(node)} sets, within the bounds`, lines.map(typeset).join("\n")];
  }
  const { rule, usual } = tree.rules.questions[node];
  const asked = route.path.includes(node) ? "says" : "is not asked now, and would say";
  const sum = spellAbout(tree.sumOf(node, state), usual);
  return [
    `${tree.title(node)} ${asked} ${yesOrNo(route.margins[node])}`,
    `Is ${typeset(rule)}?\nThe left side is now ${sum}.`,
  ];
}

/** @param {number} margin */
function yesOrNo(margin) {
  return margin > 0 ? "yes" : "no";
}

/** @param {number} margin */
function leaning(margin) {
  return `${margin > 0 ? "right" : "left"}, ${percent(chanceOfRight(Math.abs(margin)))} sure`;
}
