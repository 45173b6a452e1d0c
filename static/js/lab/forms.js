// Each form starts a job, and shows only the fields that apply.

/** @import { JobForm } from "../shared/messages.js" */
/** @import { LabPanel } from "./context.js" */
/** @import { LabState } from "./lab-state.js" */

import { fetchJson } from "../shared/http.js";
import { currentProfile, suitsTreeType } from "./lab-state.js";

/** These settings apply only to a game whose view can be previewed. */
export const VIEW_SETTINGS = ["view", "threshold", "threshold_level"];

export const jobForms = () => [...(document.querySelector("main")?.querySelectorAll("form") ?? [])];

/** @param {Element} part */
const controlsIn = (part) =>
  /** @type {HTMLInputElement[]} */ ([...part.querySelectorAll("[name]")]);

/** @type {LabPanel} */
export function mountForms({ store, startJob }) {
  for (const form of jobForms()) {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const body = { ...readForm(form), profile: currentProfile(store.state) };
      startJob(form.id, fetchJson("POST /api/jobs", { body }));
    });
    // A browser cannot point at a wrong value that is folded away.
    form.addEventListener(
      "invalid",
      () => form.querySelector("details")?.toggleAttribute("open", true),
      true,
    );
    store.watch(["previews", "treeType"], (state) => showFields(form, state));
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {Pick<LabState, "previews" | "treeType">} state
 */
function showFields(form, { previews, treeType }) {
  const lacksView = Boolean(form.querySelector("div.preview")) && !previews[form.id];
  for (const control of controlsIn(form)) {
    const field = control.closest(".field");
    if (!(field instanceof HTMLElement)) continue;
    // A wrong value in a hidden field would stop the form, unless its control is disabled.
    control.disabled = !suitsTreeType(field.dataset.fitters, treeType);
    field.hidden = control.disabled || (lacksView && VIEW_SETTINGS.includes(control.name));
  }
}

/**
 * What is empty or hidden is left to its default.
 * @param {HTMLFormElement} form
 * @returns {JobForm}
 */
export function readForm(form) {
  /** @type {Record<string, string | boolean>[]} */
  const [fields, settings] = [{}, {}];
  for (const control of controlsIn(form)) {
    const value = control.type === "checkbox" ? control.checked : control.value.trim();
    if (value === "" || control.closest(".field[hidden]")) continue;
    ("setting" in control.dataset ? settings : fields)[control.name] = value;
  }
  return { verb: /** @type {JobForm["verb"]} */ (form.id), source: "", ...fields, settings };
}
