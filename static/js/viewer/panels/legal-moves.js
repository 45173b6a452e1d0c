// Under a mask, a row shows which moves are legal now, and which of them is played.

/** @import { Panel } from "../context.js" */

import { placesOf } from "../../shared/choices.js";
import { byId, html, setText } from "../../shared/dom.js";

const MOST_LISTED = 12;

/** @type {Panel} */
export function mountLegalMoves({ watch, onNewModel }) {
  const row = byId("legal");
  /** @type {HTMLElement[]} */
  let chips = [];

  onNewModel(({ model: { masked, actions } }) => {
    row.hidden = !masked;
    const listed = masked && actions.length <= MOST_LISTED ? actions : [];
    chips = listed.map(({ name }) => html("li", {}, name));
    row.replaceChildren(...(chips.length ? chips : [html("li", {})]));
  });

  watch(["model", "frame"], ({ model, frame: { legal, action } }) => {
    if (!legal) return;
    const taken = placesOf(model, action);
    const count = `${legal.filter(Boolean).length} of ${legal.length} moves are legal now`;
    if (!chips.length) setText(row.children[0], count);
    chips.forEach((chip, place) => {
      chip.className = taken.includes(place) ? "taken" : "";
      chip.classList.toggle("illegal", !legal[place]);
      chip.ariaLabel = `${model.actions[place].name}: ${legal[place] ? "legal" : "not legal"}`;
    });
  });
}
