// An oracle's live scores, one bar for each action.

/** @import { Frame, Model } from "./messages.js" */

import { byId, html, setText } from "./dom.js";

const list = byId("scores");
const TITLES = {
  probabilities: "How much the network favours each move (probabilities)",
  "q-values": "The reward that the network expects after each move (Q-values)",
  choice: "The move that it chooses",
  actions: "Each control, between its lowest and its highest value",
};

/** @param {Model} model */
export function openScores({ actions, score_kind }) {
  byId("scores-title").textContent = TITLES[score_kind];
  const rows = actions.map(({ glyph, name }) =>
    html(
      "li",
      {},
      html("span", {}, score_kind === "actions" ? name : `${glyph} ${name}`),
      html("span", { className: "track" }),
      html("span", {}),
    ),
  );
  list.replaceChildren(...rows);
}

/**
 * @param {Model} model
 * @param {Frame} frame
 */
export function showScores({ score_kind, bounds }, { scores, action }) {
  const chances = score_kind === "probabilities" || score_kind === "choice";
  // Q-values lie close together, so their bars run from the worst to the best.
  const range = chances ? [0, 1] : [Math.min(...scores), Math.max(...scores)];
  list.querySelectorAll("li").forEach((row, index) => {
    const [score, [low, high]] = [scores[index], bounds[index] ?? range];
    row.classList.toggle("taken", index === action);
    row.style.setProperty("--share", `${(100 * (score - low)) / (high - low || 1)}%`);
    setText(row.children[2], chances ? `${Math.round(100 * score)} %` : score.toFixed(2));
  });
}
