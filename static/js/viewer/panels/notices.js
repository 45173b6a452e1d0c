// The page tells the user of a problem until it is mended, and of good news for a moment.

/** @import { Panel } from "../context.js" */

import { byId, showMessage } from "../../shared/dom.js";
import { showFailure } from "../../shared/failures.js";

const DRIFT =
  "This game went differently when it was played again from the same seed, so rewinding, the timeline, what-ifs and links may not match what you saw. Let the environment draw all its randomness from self.np_random, after super().reset(seed=seed).";

/** @type {Panel} */
export function mountNotices({ store }) {
  let fading = 0;
  let shown = "";

  function retryAll() {
    const { failures } = store.state;
    store.set({ failures: [] });
    store.flush();
    for (const { retry } of failures) retry();
  }

  store.watch(["notice", "failures", "branches", "hasDrifted"], (state) => {
    const { notice, failures, branches, hasDrifted } = state;
    const reasons = new Set(failures.map(({ reason }) => reason));
    const failed = [...failures.map(({ what }) => what), ...reasons].join(" ");
    const message = notice || failed || branches.current.outline.fault || (hasDrifted ? DRIFT : "");
    // An alert that is written again would be read out again.
    if (message === shown) return;
    shown = message;
    if (failed && !notice) showFailure(byId("notice"), message, retryAll);
    else showMessage(byId("notice"), message);
  });
  store.watch(["toast"], ({ toast }) => {
    byId("news").textContent = toast?.text ?? "";
    clearTimeout(fading);
    if (toast) fading = setTimeout(() => store.set({ toast: undefined }), toast.milliseconds);
  });
}
