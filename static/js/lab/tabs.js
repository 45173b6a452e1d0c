// Each verb has a tab, and the address names the one that is open.

/** @import { LabPanel } from "./context.js" */

import { byId } from "../shared/dom.js";

/** @type {LabPanel} */
export function mountLabTabs({ store, openForm }) {
  const tabs = [...byId("tabs").querySelectorAll("button")];
  const verbs = tabs.map((tab) => tab.id.replace("-tab", ""));

  function followAddress() {
    const named = location.hash.slice(1);
    const verb = verbs.includes(named) ? named : verbs[0];
    openForm(verb);
    history.replaceState(null, "", `#${verb}`);
  }

  for (const [place, tab] of tabs.entries()) {
    tab.addEventListener("click", () => openForm(verbs[place]));
    tab.addEventListener("keydown", ({ key }) => {
      const next = tabs.at((place + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)) % tabs.length);
      if (next === tab) return;
      next?.click();
      next?.focus();
    });
  }
  addEventListener("hashchange", followAddress);

  store.watch(["verb"], ({ verb }) => {
    if (!verb) return;
    for (const [place, name] of verbs.entries()) {
      const isOpen = name === verb;
      Object.assign(tabs[place], { ariaSelected: `${isOpen}`, tabIndex: isOpen ? 0 : -1 });
      byId(name).hidden = !isOpen;
    }
    history.replaceState(null, "", `#${verb}`);
  });
  followAddress();
}
