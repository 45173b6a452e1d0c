// The form in which chosen files go to the server.

import { byId } from "../shared/dom.js";
import { controlsIn } from "./forms.js";
import { chosenModel } from "./model-selects.js";

/** @typedef {[path: string, file: File]} Upload */

/**
 * @param {Upload[]} uploads
 * @param {string} profile
 */
export function formOf(uploads, profile) {
  const form = new FormData();
  for (const [path, file] of uploads) form.append("files", file, path);
  form.set("profile", profile);
  form.set("env", byId("import-env", HTMLInputElement).value.trim());
  const like = chosenModel(byId("import-like", HTMLSelectElement));
  form.set("like", like?.ref ?? "");
  form.set("like_id", like?.id ?? "");
  for (const control of controlsIn(byId("import-settings"))) {
    // The browser gives no value for a number that it cannot read, which must not pass for a blank.
    form.set(control.name, control.validity.badInput ? "?" : control.value.trim());
  }
  return form;
}
