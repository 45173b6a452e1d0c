// The Keep tab downloads this moment or the whole tree, and says how to make a video.

/** @import { Download, TreeExportRequest } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, html, setText } from "../../shared/dom.js";
import { overlaySettings } from "../state/node-overlay.js";

const LONGEST_EXPORT_MS = 120_000;

/** @type {Panel} */
export function mountFileExport({ store, player, watch, onNewModel, openTab, showToast }) {
  /** @param {() => Promise<Download | undefined>} make */
  async function download(make) {
    player.pause();
    showToast("Making the file…", LONGEST_EXPORT_MS);
    const file = await make();
    showToast(file ? `Downloading ${file.name}` : "");
    if (!file) return;
    const href = URL.createObjectURL(new Blob([file.content]));
    html("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), LONGEST_EXPORT_MS);
  }

  for (const format of /** @type {const} */ (["svg", "png", "pdf", "html"])) {
    byId(`export-${format}`).addEventListener("click", () => {
      const request = { format, title: store.state.title, ...overlaySettings(store.state) };
      download(() => player.ask("export", request));
    });
  }
  const formats = byId("tree-format", HTMLSelectElement);
  byId("export-tree").addEventListener("click", () => {
    const format = /** @type {TreeExportRequest["format"]} */ (formats.value);
    download(() => player.ask("download", { format }));
  });
  onNewModel(() => {
    for (const option of formats.options) option.disabled = Boolean(option.hidden);
    formats.value = [...formats.options].find(({ hidden }) => !hidden)?.value ?? "";
  });
  byId("send").addEventListener("click", () => {
    player.pause();
    openTab("keep");
    byId("keep-title").focus();
    showToast("Give the moment a title, then press Page to send.");
  });

  watch(["model", "frame"], ({ model: { summary, images }, frame: { seed } }) => {
    const ref = /^[\w./+-]+$/.test(summary.ref) ? summary.ref : `"${summary.ref}"`;
    setText(byId("record-command"), `gray record ${ref}${images ? "" : ` --seed ${seed}`}`);
  });
}
