// The tabs stand beside the tree, and one of them is open at a time.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { hasTraits, traitsOf } from "../state/model-traits.js";
import { steadySliders } from "../steady-sliders.js";

/** @type {Panel} */
export function mountTabs({ store, watch, openTab, isExported }) {
  const list = byId("tabs");
  const tabs = [...list.querySelectorAll("button")];
  /** @param {Element} button */
  const nameOf = (button) => button.id.replace("-tab", "");

  steadySliders(byId("inspector"));
  for (const button of tabs) button.addEventListener("click", () => openTab(nameOf(button)));
  list.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction || !store.state.usesKeyboard) return;
    event.stopPropagation();
    const shown = tabs.filter((button) => !button.hidden);
    const open = shown.findIndex((button) => nameOf(button) === store.state.tab);
    const next = shown.at((open + direction) % shown.length);
    next?.click();
    next?.focus();
  });

  // A model of another kind may lack the tab that was open.
  watch(["model", "tab"], ({ model, tab }) => {
    const needs = byId(`${tab}-tab`).getAttribute("data-for");
    if (!hasTraits(traitsOf(model, isExported), needs)) store.set({ tab: nameOf(tabs[0]) });
  });
  watch(["tab"], ({ tab }) => {
    for (const button of tabs) {
      const isOpen = nameOf(button) === tab;
      Object.assign(button, { ariaSelected: `${isOpen}`, tabIndex: isOpen ? 0 : -1 });
      byId(`${nameOf(button)}-panel`).hidden = !isOpen;
    }
  });
}
