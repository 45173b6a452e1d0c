// The Keep tab saves a frame or an episode into the profile, and lists this model's clips.

/** @import { Panel } from "../context.js" */

import { byId, html } from "../../shared/dom.js";
import { fetchJson } from "../../shared/http.js";
import { singlePress } from "../../shared/single-press.js";
import { removableRow } from "../removable-row.js";
import { formatAddress } from "../state/address.js";

const LONGEST_SAVE_MS = 120_000;

/** @type {Panel} */
export function mountSavedClips({ store, player, watch, retrying, showToast, isExported }) {
  if (isExported) return;

  async function refresh() {
    const request = () => fetchJson("GET /api/clips");
    const clips = await retrying("Your clips could not be listed.", request, refresh);
    if (clips) store.set({ clips: clips.items });
  }

  /** @param {boolean} episode */
  async function save(episode) {
    const { title, node, overlay } = store.state;
    showToast("Saving…", LONGEST_SAVE_MS);
    const saved = await player.ask("save", { title, node, overlay, episode });
    if (saved) store.set({ title: "" });
    showToast(saved ? `Saved as ${saved.ref}. The Gallery lists it too.` : "");
    refresh();
  }

  byId("save-frame").addEventListener(
    "click",
    singlePress(() => save(false)),
  );
  byId("save-episode").addEventListener(
    "click",
    singlePress(() => save(true)),
  );

  watch(["treeId"], refresh);
  watch(["treeId", "clips"], ({ treeId, clips }) => {
    const own = clips.filter(({ model_id }) => model_id === treeId);
    const rows = own.map(({ ref, title, steps }) => {
      const link = html("a", { href: formatAddress({ clip: ref }, location) }, title);
      return removableRow(
        link,
        steps > 1 ? `${steps.toLocaleString("en")} steps` : "1 frame",
        async () => {
          if (!confirm(`Delete “${title}” from your profile?`)) return;
          if (await player.ask("discard", { ref })) refresh();
        },
      );
    });
    byId("clips").replaceChildren(...rows);
  });
}
