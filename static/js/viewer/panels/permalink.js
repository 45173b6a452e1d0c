// The address bar follows the moment on screen, and a button copies a link to it.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { ADDRESS_KEYS, addressFields, formatAddress } from "../state/address.js";
import { isLoaded } from "../state/viewer-state.js";

const QUIET_MS = 400;

/** @type {Panel} */
export function mountPermalink({ store, player, watch, showToast, addShortcuts, isExported }) {
  addEventListener("hashchange", () => location.reload());
  if (isExported) return;
  let isQuiet = false;

  /** Browsers limit how often an address may change, so it lags a little while a game plays. */
  function writeAddress() {
    if (isQuiet || !isLoaded(store.state)) return;
    const address = formatAddress(addressFields(store.state), location);
    if (location.href === address) return;
    history.replaceState(null, "", address);
    isQuiet = true;
    setTimeout(() => {
      isQuiet = false;
      writeAddress();
    }, QUIET_MS);
  }

  async function copyLink() {
    if (!store.state.frame?.supposed) await player.jump(({ frame }) => frame.step);
    const { state } = store;
    const check = state.frame?.supposed ? undefined : state.frame?.checksum;
    const fields = isLoaded(state) ? { ...addressFields(state), check } : {};
    const link = formatAddress(fields, location);
    try {
      await navigator.clipboard.writeText(link);
      showToast("Link copied. It opens on this server: for another computer, use Send.", 7000);
    } catch {
      showToast("The browser keeps its clipboard shut. Copy the address from its bar.");
    }
  }

  byId("copy-link").addEventListener("click", copyLink);
  addShortcuts({ key: "l", label: "L", does: "Copy a link to it", run: copyLink });

  watch(ADDRESS_KEYS, (state) => {
    writeAddress();
    const { model, frame, edits } = state;
    if (!model.recording) return;
    const live = { model: model.summary.ref, clip: undefined, edits, check: frame.checksum };
    byId("go-live", HTMLAnchorElement).href = formatAddress(
      { ...addressFields(state), ...live },
      location,
    );
  });
}
