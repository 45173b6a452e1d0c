// Files that are dropped on the page, or chosen, start an import or a study.

/** @import { LabPanel } from "./context.js" */
/** @import { Upload } from "./upload-form.js" */

import { fetchJson } from "../shared/http.js";
import { currentProfile } from "./lab-state.js";
import { formOf } from "./upload-form.js";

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

/** @param {Iterable<Upload> | AsyncIterable<Upload>} uploads */
async function withinLimits(uploads) {
  const { maxBytes, maxFiles } = document.querySelector("main")?.dataset ?? {};
  const kept = [];
  let bytes = 0;
  for await (const upload of uploads) {
    bytes += upload[1].size;
    if (kept.push(upload) > Number(maxFiles) || bytes > Number(maxBytes)) {
      const limits = `${Number(maxBytes) / 1e6} MB or ${maxFiles} files`;
      throw new Error(`That is over the limit of ${limits}. Leave its replay buffer and logs out.`);
    }
  }
  return kept;
}

/**
 * A log is one file, or a Minari dataset's folder.
 * @param {Upload[]} uploads
 */
function looksLikeLog(uploads) {
  const suffixes = document.querySelector("main")?.dataset.logSuffixes?.split(" ") ?? [];
  const names = uploads.map(([path]) => path.toLowerCase());
  if (names.length === 1) return suffixes.some((suffix) => names[0].endsWith(suffix));
  return names.some((name) => name.endsWith("metadata.json"));
}

/** @type {LabPanel} */
export function mountUploads({ store, openForm, startJob }) {
  /** @param {Iterable<Upload> | AsyncIterable<Upload>} uploads */
  async function upload(uploads) {
    const gathering = withinLimits(uploads);
    const files = await gathering.catch(() => []);
    const log = looksLikeLog(files) ? files : undefined;
    const verb = store.state.verb === "study" && !log ? "study" : "import";
    openForm(verb);
    store.set({ log });
    if (log) return;
    const body = formOf(files, currentProfile(store.state));
    await startJob(
      verb,
      gathering.then(() => fetchJson("POST /api/uploads", { body })),
    );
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
