// The tabs beside the tree. One panel shows at a time.

import { byId } from "./dom.js";

const list = byId("tabs");
const tabs = [...list.querySelectorAll("button")];

/** @param {string} name */
export function isOpen(name) {
  return !byId(`${name}-panel`).hidden;
}

/** @param {string} name */
export function openTab(name) {
  for (const tab of tabs) {
    const isChosen = tab.id === `${name}-tab`;
    Object.assign(tab, { ariaSelected: `${isChosen}`, tabIndex: isChosen ? 0 : -1 });
    byId(tab.id.replace("-tab", "-panel")).hidden = !isChosen;
  }
  list.dispatchEvent(new Event("input", { bubbles: true }));
}

/** A model of another kind may lack the tab that was open. */
export function leaveHiddenTab() {
  if (tabs.some((tab) => tab.hidden && tab.ariaSelected === "true")) openTab("why");
}

for (const tab of tabs) tab.addEventListener("click", () => openTab(tab.id.replace("-tab", "")));

list.addEventListener("keydown", (event) => {
  const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!way || document.body.dataset.input !== "keyboard") return;
  event.stopPropagation();
  const shown = tabs.filter((tab) => !tab.hidden);
  const next = shown.at(
    (shown.findIndex((tab) => tab.ariaSelected === "true") + way) % shown.length,
  );
  next?.click();
  next?.focus();
});
