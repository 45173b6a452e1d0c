// An oracle has no tree to show, so it shows its live scores, one bar for each action.

/** @import { Frame, Model } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { placesOf } from "../../shared/choices.js";
import { byId, html, setText } from "../../shared/dom.js";

const TITLES = {
  probabilities: "How much the network favours each move (probabilities)",
  "q-values": "The reward that the network expects after each move (Q-values)",
  choice: "The move that it chooses",
  actions: "Each control, between its lowest and its highest value",
};

/** @type {Panel} */
export function mountOracleScores({ watch, onNewModel }) {
  onNewModel(({ model, tree }) => tree || listActions(model));
  watch(["model", "tree", "frame"], ({ model, tree, frame }) => tree || showScores(model, frame));
}

/** @param {Model} model */
function listActions({ actions, score_kind, choices }) {
  byId("scores-title").textContent = TITLES[score_kind];
  const rows = actions.map(({ glyph, name }) =>
    html(
      "li",
      {},
      html("span", {}, score_kind === "actions" || choices.length ? name : `${glyph} ${name}`),
      html("span", { className: "track" }),
      html("span", {}),
    ),
  );
  byId("scores").replaceChildren(...rows);
}

/**
 * @param {Model} model
 * @param {Frame} frame
 */
function showScores(model, { scores, action, legal }) {
  const [{ score_kind, bounds }, taken] = [model, placesOf(model, action)];
  const chances = score_kind === "probabilities" || score_kind === "choice";
  // Q-values lie close together, so their bars run from the worst to the best.
  const range = chances ? [0, 1] : [Math.min(...scores), Math.max(...scores)];
  byId("scores")
    .querySelectorAll("li")
    .forEach((row, index) => {
      const [score, [low, high]] = [scores[index], bounds[index] ?? range];
      row.classList.toggle("taken", taken.includes(index));
      row.classList.toggle("illegal", legal?.[index] === false);
      row.style.setProperty("--share", `${(100 * (score - low)) / (high - low || 1)}%`);
      setText(row.children[2], chances ? `${Math.round(100 * score)} %` : score.toFixed(2));
    });
}
