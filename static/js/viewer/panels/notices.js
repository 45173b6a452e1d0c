// The page tells the user of a problem until it is mended, and of good news for a moment.

/** @import { Panel } from "../context.js" */

import { byId, showMessage } from "../../shared/dom.js";

/** @type {Panel} */
export function mountNotices({ store }) {
  let fading = 0;
  store.watch(["notice"], ({ notice }) => showMessage(byId("notice"), notice));
  store.watch(["toast"], ({ toast }) => {
    byId("news").textContent = toast?.text ?? "";
    clearTimeout(fading);
    if (toast) fading = setTimeout(() => store.set({ toast: undefined }), toast.milliseconds);
  });
}
