// A list with `data-kinds` offers the stored models of those kinds, grouped by profile.

/** @import { Listing } from "../shared/messages.js" */
/** @import { LabPanel } from "./context.js" */

import { html } from "../shared/dom.js";
import { formatChoice } from "../shared/format.js";
import { findModel, listingsInOrder } from "./lab-state.js";

/** @type {LabPanel} */
export function mountModelSelects({ store }) {
  store.watch(["listings", "chosenProfile"], (state) => {
    const inOrder = listingsInOrder(state);
    if (!inOrder.length) return;
    for (const select of document.querySelectorAll("select")) {
      if (select.dataset.kinds) offer(select, inOrder);
    }
  });
}

/**
 * @param {HTMLSelectElement} select
 * @param {Listing[]} inOrder
 */
function offer(select, inOrder) {
  const [before, kinds] = [select.value, select.dataset.kinds?.split(" ") ?? []];
  const groups = inOrder.map(({ profile, items }) => {
    const fitting = kinds.flatMap((kind) => items.filter((item) => item.kind === kind));
    const options = fitting.map((model) => new Option(formatChoice(model.name, model), model.ref));
    return html("optgroup", { label: profile }, ...options);
  });
  const filled = groups.filter((group) => group.children.length);
  const isOptional = "optional" in select.dataset;
  const none = new Option(isOptional ? "None" : "There is none yet", "");
  select.replaceChildren(...(isOptional || !filled.length ? [none] : []), ...filled);
  if (findModel(inOrder, before)) select.value = before;
  select.dispatchEvent(new Event("input", { bubbles: true }));
}
