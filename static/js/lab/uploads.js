// Files that are dropped on the page, or chosen, start an import or a study.

/** @import { LabPanel } from "./context.js" */

import { byId } from "../shared/dom.js";
import { fetchJson } from "../shared/http.js";
import { currentProfile } from "./lab-state.js";

/** @typedef {[path: string, file: File]} Upload */

/**
 * @param {FileSystemEntry} entry
 * @returns {AsyncGenerator<Upload>}
 */
async function* filesIn(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    yield [entry.fullPath.slice(1), await new Promise((found, fail) => file.file(found, fail))];
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @returns {Promise<FileSystemEntry[]>} */
  const more = () => new Promise((found, fail) => reader.readEntries(found, fail));
  for (let some = await more(); some.length; some = await more()) {
    for (const inner of some) yield* filesIn(inner);
  }
}

/** @param {DataTransfer} dropped */
function droppedFiles({ items }) {
  // The items are gone once the event is over.
  const tops = [...items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  return (async function* () {
    for (const top of tops) {
      if (top instanceof File) yield/** @type {Upload} */ ([top.name, top]);
      else if (top) yield* filesIn(top);
    }
  })();
}

/**
 * @param {Iterable<Upload> | AsyncIterable<Upload>} uploads
 * @param {string} profile
 */
async function send(uploads, profile) {
  const { maxBytes, maxFiles } = document.querySelector("main")?.dataset ?? {};
  const body = new FormData();
  let [count, bytes] = [0, 0];
  for await (const [path, file] of uploads) {
    [count, bytes] = [count + 1, bytes + file.size];
    if (count > Number(maxFiles) || bytes > Number(maxBytes)) {
      const limits = `${Number(maxBytes) / 1e6} MB or ${maxFiles} files`;
      throw new Error(`That is over the limit of ${limits}. Leave its replay buffer and logs out.`);
    }
    body.append("files", file, path);
  }
  body.set("profile", profile);
  body.set("env", byId("import-env", HTMLInputElement).value.trim());
  return fetchJson("POST /api/uploads", { body });
}

/** @type {LabPanel} */
export function mountUploads({ store, openForm, startJob }) {
  /** @param {Iterable<Upload> | AsyncIterable<Upload>} uploads */
  async function upload(uploads) {
    const verb = store.state.verb === "study" ? "study" : "import";
    openForm(verb);
    await startJob(verb, send(uploads, currentProfile(store.state)));
  }

  for (const input of document.querySelectorAll("input")) {
    if (input.type !== "file") continue;
    input.addEventListener("change", async () => {
      await upload([...(input.files ?? [])].map((f) => [f.webkitRelativePath || f.name, f]));
      input.value = "";
    });
  }
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") upload(droppedFiles(event.dataTransfer));
    });
  }
}
