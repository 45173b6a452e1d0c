// Each form starts a job, and shows only the fields that apply.

/** @import { JobForm } from "../shared/messages.js" */
/** @import { LabPanel } from "./context.js" */
/** @import { LabState } from "./lab-state.js" */

import { showMessage } from "../shared/dom.js";
import { fetchJson } from "../shared/http.js";
import { currentProfile, isBusy, suitsTreeType } from "./lab-state.js";
import { chosenModel } from "./model-selects.js";
import { onSubmitOnce } from "./submit-once.js";

/** These settings apply only to a game whose view can be previewed. */
export const VIEW_SETTINGS = ["view", "threshold", "threshold_level"];

export const jobForms = () => [...(document.querySelector("main")?.querySelectorAll("form") ?? [])];

/** @param {Element} part */
export const controlsIn = (part) =>
  /** @type {HTMLInputElement[]} */ ([...part.querySelectorAll("[name]")]);

/** @type {LabPanel} */
export function mountForms({ store, startJob }) {
  for (const form of jobForms()) {
    let last = { order: "", id: "" };
    onSubmitOnce(form, async () => {
      const body = {
        ...readForm(form),
        ids: chosenIds(form),
        profile: currentProfile(store.state),
      };
      const order = JSON.stringify(body);
      const twin = store.state.jobs?.find((job) => job.id === last.id && isBusy(job));
      if (twin && order === last.order) {
        return showMessage(form.querySelector(".problem"), "That very job is under way already.");
      }
      const request = fetchJson("POST /api/jobs", { body });
      await startJob(form.id, request);
      last = await request.then(
        ({ id }) => ({ order, id }),
        () => last,
      );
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
 * The job gets the models that the lists show, even if their names have passed to others since.
 * @param {HTMLFormElement} form
 */
function chosenIds(form) {
  const chosen = [...form.querySelectorAll("select")].flatMap((list) => chosenModel(list) ?? []);
  return Object.fromEntries(chosen.map(({ ref, id }) => [ref, id]));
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
