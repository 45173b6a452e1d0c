// What the page says about a model, a move and a node.

/** @import { Feature, Frame, Model, Route } from "./messages.js" */
/** @import { Tree } from "./tree.js" */

import { chanceOfRight, inputsOf } from "./tree.js";

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}\u00a0%`;

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
const counted = (count, one, many) => `${NUMBERS.format(count)} ${count === 1 ? one : many}`;

/**
 * With as many decimals as tell apart numbers of that usual size.
 * @param {number} value
 * @param {number} [usual]
 */
export function spellAbout(value, usual) {
  const places = usual ? Math.ceil(1.5 - Math.log10(usual)) : 3;
  return value.toFixed(Math.min(Math.max(places, 0), 12)).replace("-", "−");
}

/** @param {number} score */
export function spellScore(score) {
  return NUMBERS.format(score).replace("-", "−");
}

/**
 * In steps a second. An Atari game's step is four frames; the others take shorter ones.
 * @param {Model | undefined} model
 */
export function usualSpeed(model) {
  return model?.images ? 1 : model?.pixels ? 15 : 30;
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
export function describeModel({ summary, mode, images, marks }) {
  const { ref, leaves, algo, steps, score, refined, search } = summary;
  const training = steps ? `${algo}, ${counted(steps, "step", "steps")}` : algo;
  const facts = [ref, leaves ? counted(leaves, "leaf", "leaves") : training, `mode ${mode}`];
  if (score && images) {
    const count = counted(score.episodes, "test image", "test images");
    facts.push(`reads ${score.mean.toFixed(1)}\u00a0% of ${count} right`);
  } else if (score) {
    const mean = spellScore(score.mean);
    facts.push(`scores ${mean} over ${counted(score.episodes, "game", "games")}`);
  }
  if (search) facts.push(`fidelity ${percent(search.verdict.fidelity / 100)}`);
  if (refined) facts.push("refined");
  if (Object.values(marks.names).some(({ by }) => by === "model"))
    facts.push("names guessed by an AI");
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
  const title = describeAnswer(tree, node, frame, route);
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
export function describeRuleNode(tree, node, frame, route) {
  if (node === undefined || !tree.rules)
    return ["", "Click a node to look inside, and to name it."];
  if (tree.isLeaf(node)) {
    const lines = tree.rules.leaves[node - tree.inner];
    if (!tree.isContinuous) {
      return [`${tree.title(node)} chooses ${lines[0]}`, lines.slice(1).map(typeset).join("\n")];
    }
    return [`${tree.title(node)} sets, within the bounds`, lines.map(typeset).join("\n")];
  }
  const { rule, usual } = tree.rules.questions[node];
  const sum = spellAbout(tree.sumOf(node, frame.state), usual);
  return [
    describeAnswer(tree, node, frame, route),
    `Is ${typeset(rule)}?\nThe left side is now ${sum}.`,
  ];
}

/**
 * @param {Tree} tree
 * @param {number} node
 * @param {Frame} frame
 * @param {Route} route
 */
function describeAnswer(tree, node, { meddling }, { path, margins }) {
  const [title, answer] = [tree.title(node), tree.answer(node, margins[node] > 0)];
  if (meddling.forced.some(([forced]) => forced === node))
    return `${title} is forced to say ${answer}`;
  const asked = path.includes(node) ? "says" : "is not asked now, and would say";
  const sure = tree.rules ? "" : `, ${percent(chanceOfRight(Math.abs(margins[node])))} sure`;
  return `${title} ${asked} ${answer}${sure}`;
}
