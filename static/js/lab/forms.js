// The Lab's tabs, and reading their forms.

import { byId } from "./dom.js";
import { modelAt, profile } from "./lab-models.js";

const tabs = [...byId("tabs").querySelectorAll("button")];
const verbs = tabs.map((tab) => tab.id.replace("-tab", ""));

/**
 * @param {string} verb
 * @param {string} [source] The model to choose in its form.
 */
export function openForm(verb, source) {
  const open = verbs.includes(verb) ? verb : verbs[0];
  for (const [place, name] of verbs.entries()) {
    const isOpen = name === open;
    Object.assign(tabs[place], { ariaSelected: `${isOpen}`, tabIndex: isOpen ? 0 : -1 });
    byId(name).hidden = !isOpen;
  }
  history.replaceState(null, "", `#${open}`);
  if (source) {
    const select = byId(`${open}-source`, HTMLSelectElement);
    select.value = source;
    select.focus();
  }
  document.getElementById(`${open}-source`)?.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * What is empty or hidden is left to its default.
 * @param {HTMLFormElement} form
 */
export function orderIn(form) {
  /** @type {Record<string, string | boolean>[]} */
  const [order, settings] = [{}, {}];
  for (const input of /** @type {Iterable<HTMLInputElement>} */ (form.querySelectorAll("[name]"))) {
    const value = input.type === "checkbox" ? input.checked : input.value.trim();
    if (value === "" || input.parentElement?.hidden) continue;
    ("setting" in input.dataset ? settings : order)[input.name] = value;
  }
  return { verb: form.id, source: "", profile: profile(), ...order, settings };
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

// A new dataset brings the type of tree that suits it.
let suited = "";
byId("distill-source").addEventListener("input", () => {
  const dataset = modelAt(byId("distill-source", HTMLSelectElement).value);
  if (!dataset || dataset.ref === suited) return;
  suited = dataset.ref;
  byId("distill-kind", HTMLSelectElement).value = dataset.features ? "oblique" : "ant";
});
