// The Keep tab downloads this moment or the whole tree, and says how to make a video.

/** @import { Download, TreeExportRequest } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, html, setText, showMessage } from "../../shared/dom.js";
import { singlePress } from "../../shared/single-press.js";
import { overlaySettings } from "../state/node-overlay.js";
import { VIDEO_KEYS, videoAdvice } from "../state/video-command.js";

const LONGEST_EXPORT_MS = 120_000;
const SUPPOSED = "This state is in no game, so it cannot be exported. A link keeps it.";

/** @type {Panel} */
export function mountFileExport(context) {
  const { store, player, watch, onNewModel, refreshListings, openTab, showToast } = context;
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
    const exportMoment = singlePress(() => {
      const { title, overlay, frame } = store.state;
      if (frame?.supposed) return showToast(SUPPOSED, 8000);
      // A page keeps the choice of map even while no node shows one.
      const shown = { ...overlaySettings(store.state), ...(format === "html" && { overlay }) };
      return download(() => player.ask("export", { format, title, ...shown }));
    });
    byId(`export-${format}`).addEventListener("click", exportMoment);
  }
  const formats = byId("tree-format", HTMLSelectElement);
  const exportTree = singlePress(() => {
    const format = /** @type {TreeExportRequest["format"]} */ (formats.value);
    return download(() => player.ask("download", { format }));
  });
  byId("export-tree").addEventListener("click", exportTree);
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

  watch(["tab"], ({ tab }) => tab === "keep" && !context.isExported && refreshListings());
  watch([...VIDEO_KEYS, "tab"], (state) => {
    if (state.tab !== "keep") return;
    const { words, command } = videoAdvice(state);
    setText(byId("record-words"), words);
    showMessage(byId("record-command"), command);
  });
}
