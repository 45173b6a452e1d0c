// These sentences say what the check of a rule has found.

/** @import { Model, RuleVerdict } from "../shared/messages.js" */

const LIST = new Intl.ListFormat("en");

/**
 * @param {RuleVerdict | undefined} verdict
 * @returns {{badge: string, tone: string, text: string}}
 */
export function describeVerdict(verdict) {
  const { text, ...rest } = describeAnswer(verdict);
  return { ...rest, text: [text, ...(verdict?.proof?.warnings ?? [])].filter(Boolean).join(" ") };
}

/** @param {RuleVerdict | undefined} verdict */
function describeAnswer(verdict) {
  if (!verdict) return { badge: "Checking…", tone: "", text: "" };
  const { proof, fault } = verdict;
  if (!proof) return { badge: "Not checked", tone: "failed", text: fault };
  if (!proof.holds) return { badge: "Broken", tone: "failed", text: describeBreach(verdict) };
  if (!proof.applies) {
    const text = "No state within the bounds meets its condition, so it says nothing.";
    return { badge: "Holds", tone: "", text };
  }
  const outside = LIST.format(proof.outside_bounds);
  const text =
    outside && `The proof keeps to the declared bounds, but ${outside} left them in play.`;
  return { badge: "Holds", tone: "passed", text };
}

/** @param {RuleVerdict} verdict */
function describeBreach({ proof, where }) {
  const place = where.length ? ` where ${LIST.format(where)}` : "";
  return `Leaf ${(proof?.leaf ?? 0) + 1} gives ${proof?.move}${place}.`;
}

/**
 * A counterexample is a moment of the tree's own play only if it has a seed.
 * @param {RuleVerdict} verdict
 * @param {Model} model
 */
export function describeOrigin({ proof }, { masked }) {
  if (typeof proof?.seed === "number")
    return {
      title: "Met in play",
      text: `The tree does this at step ${proof.step} of seed ${proof.seed}.`,
    };
  const origin = proof?.met_in_play
    ? "This state is one of the tree's stored examples."
    : "The proof made this state up, and no game is known to reach it.";
  const mask = masked ? " The legal moves below are part of it." : "";
  return { title: "Not from this tree's play", text: origin + mask };
}

/**
 * A rule that could not be checked is neither broken nor proved.
 * @param {RuleVerdict[] | undefined} verdicts
 */
export function summariseVerdicts(verdicts = []) {
  const broken = verdicts.filter(({ proof }) => proof && !proof.holds);
  const unchecked = verdicts.filter(({ proof }) => !proof);
  /** @param {RuleVerdict[]} some */
  const quoted = (some) => LIST.format(some.map(({ rule }) => `“${rule}”`));
  const sentences = [
    broken.length ? `It breaks ${quoted(broken)}.` : "",
    unchecked.length ? `${quoted(unchecked)} could not be checked.` : "",
  ];
  const count = broken.length ? `${broken.length} broken` : unchecked.length ? "unchecked" : "";
  return { count, warning: sentences.filter(Boolean).join(" ") };
}

/**
 * A rule in this tree's own words shows what can be typed.
 * @param {Model} model
 */
export function exampleRule({ actions, bounds, choices, features, tree }) {
  const place = Math.max(
    0,
    features.findIndex(({ group }) => !group),
  );
  const { name, group } = features[place];
  const [, mean, most] = tree?.rules?.ranges[place] ?? [0, 0, 0];
  const high = Number(((mean + most) / 2).toPrecision(1));
  const when = group ? name : `${name} > ${high}`;
  if (bounds.length) return `${actions[0].name} <= 0 when ${when}`;
  const move = choices.length ? `${choices[0].name} = ${choices[0].options[0]}` : actions[0].name;
  return `never ${move} when ${when}`;
}
