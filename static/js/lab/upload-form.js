// The form in which chosen files go to the server.

import { byId } from "../shared/dom.js";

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
  form.set("like", byId("import-like", HTMLSelectElement).value);
  return form;
}
