// An oracle's live scores, one bar for each action.

/** @import { Frame, Model } from "./messages.js" */

import { byId, html, setText } from "./dom.js";

const list = byId("scores");

/** @param {Model} model */
export function openScores({ actions, score_kind }) {
  byId("scores-title").textContent =
    score_kind === "q-values"
      ? "The reward that the network expects after each move (Q-values)"
      : "How much the network favours each move (probabilities)";
  const rows = actions.map(({ glyph, name }) =>
    html(
      "li",
      {},
      html("span", {}, `${glyph} ${name}`),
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
export function showScores({ score_kind }, { scores, action }) {
  const chances = score_kind === "probabilities";
  // Q-values lie close together, so their bars run from the worst to the best.
  const [low, high] = chances ? [0, 1] : [Math.min(...scores), Math.max(...scores)];
  list.querySelectorAll("li").forEach((row, index) => {
    const score = scores[index];
    row.classList.toggle("taken", index === action);
    row.style.setProperty("--share", `${(100 * (score - low)) / (high - low || 1)}%`);
    setText(row.children[2], chances ? `${Math.round(100 * score)} %` : score.toFixed(2));
  });
}
