// A list with `data-kinds` offers the stored models of those kinds, grouped by profile.

/** @import { Listing, Summary } from "../shared/messages.js" */
/** @import { LabPanel } from "./context.js" */

import { html } from "../shared/dom.js";
import { formatChoice } from "../shared/format.js";
import { findAgain, listingsInOrder } from "./lab-state.js";

/** @type {LabPanel} */
export function mountModelSelects({ store }) {
  let lastProfile = "";
  store.watch(["listings", "chosenProfile"], (state) => {
    const inOrder = listingsInOrder(state);
    if (!inOrder.length) return;
    const hasSwitched = inOrder[0].profile !== lastProfile;
    lastProfile = inOrder[0].profile;
    for (const select of document.querySelectorAll("select")) {
      if (select.dataset.kinds) offer(select, inOrder, hasSwitched);
    }
  });
}

/**
 * The result is the model that a list shows, if it shows one.
 * @param {HTMLSelectElement} select
 */
export function chosenModel(select) {
  const id = select.selectedOptions[0]?.dataset.id;
  return id ? { ref: select.value, id } : undefined;
}

/**
 * A choice follows its model's name. It is never passed on to another model in silence.
 * @param {HTMLSelectElement} select
 * @param {Listing[]} inOrder
 * @param {boolean} startsAfresh
 */
function offer(select, inOrder, startsAfresh) {
  const before = startsAfresh ? undefined : chosenModel(select);
  const kinds = select.dataset.kinds?.split(" ") ?? [];
  const groups = inOrder.map(({ profile, items }, place) => {
    const fitting = kinds.flatMap((kind) => items.filter((item) => item.kind === kind));
    return html("optgroup", { label: profile }, ...fitting.map((own) => optionOf(own, place > 0)));
  });
  const filled = groups.filter((group) => group.children.length);
  const kept = before && findAgain(inOrder, before);
  const isLost = before ? !kept : !startsAfresh && "isLost" in select.dataset && !select.value;
  select.toggleAttribute("data-is-lost", isLost);
  const isOptional = "optional" in select.dataset;
  const blank = isOptional ? "None" : filled.length ? "Choose another" : "There is none yet";
  const hasBlank = isOptional || isLost || !filled.length;
  select.replaceChildren(...(hasBlank ? [new Option(blank, "")] : []), ...filled);
  if (kept) select.value = kept.ref;
  select.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * A closed list does not show the group, so a model from elsewhere names its profile.
 * @param {Summary} model
 * @param {boolean} isFromElsewhere
 */
function optionOf(model, isFromElsewhere) {
  const text = formatChoice(isFromElsewhere ? model.ref : model.name, model);
  const option = new Option(text, model.ref);
  option.dataset.id = model.id;
  return option;
}
