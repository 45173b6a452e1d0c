// The Keep tab downloads a figure or a page of this moment, and says how to make a video.

/** @import { ExportRequest } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, html, setText } from "../../shared/dom.js";
import { overlaySettings } from "../state/node-overlay.js";

const LONGEST_EXPORT_MS = 120_000;

/** @type {Panel} */
export function mountFileExport({ store, player, watch, openTab, showToast }) {
  /** @param {ExportRequest["format"]} format */
  async function download(format) {
    player.pause();
    showToast("Making the file…", LONGEST_EXPORT_MS);
    const { state } = store;
    const file = await player.ask("export", {
      format,
      title: state.title,
      ...overlaySettings(state),
    });
    showToast(file ? `Downloading ${file.name}` : "");
    if (!file) return;
    const href = URL.createObjectURL(new Blob([file.content]));
    html("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), LONGEST_EXPORT_MS);
  }

  for (const format of /** @type {const} */ (["svg", "png", "html"])) {
    byId(`export-${format}`).addEventListener("click", () => download(format));
  }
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
