// A tab keeps the draft of each tree that it leaves, offers it again, and warns before it closes.

/** @import { Revision } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { formatCount } from "../../shared/format.js";
import { isChanged, revisionsOf } from "../state/drafting.js";

/** @param {string | undefined} modelId */
const keyOf = (modelId) => `draft of ${modelId}`;

/** @param {string | undefined} modelId */
export const forgetDraft = (modelId) => sessionStorage.removeItem(keyOf(modelId));

/** @type {Panel} */
export function mountKeptDrafts({ store, drafting, watch, showToast, isExported }) {
  if (isExported) return;
  let open = { key: "", ref: "", text: "[]" };
  /** @type {Revision[]} These were kept from before, and wait for the user's answer. */
  let offered = [];
  let staysInTab = false;

  /** @param {Revision[]} revisions */
  function offer(revisions) {
    offered = revisions;
    byId("kept-draft").hidden = !revisions.length;
    setText(byId("kept-changes"), formatCount(revisions.length, "change", "changes"));
  }

  byId("restore-draft").addEventListener("click", () => drafting.restore(offered));
  byId("forget-draft").addEventListener("click", () => {
    forgetDraft(store.state.modelId);
    offer([]);
  });
  addEventListener("click", ({ target }) => {
    staysInTab = target instanceof Element && Boolean(target.closest("a[href]:not([download])"));
  });
  addEventListener("beforeunload", (event) => {
    const { model } = store.state;
    if (model && isChanged(model) && !staysInTab) event.preventDefault();
  });

  watch(["model"], ({ model }) => {
    const { modelId, undone } = store.state;
    const [key, revisions] = [model.recording ? "" : keyOf(modelId), revisionsOf(model)];
    const [text, kept] = [JSON.stringify(revisions), sessionStorage.getItem(key)];
    // Undoing leaves something to redo. Loading the stored tree again does not.
    const hasArrived = key !== open.key || !(revisions.length || undone.length);
    if (key !== open.key && open.text !== "[]" && sessionStorage.getItem(open.key))
      showToast(`This tab keeps your draft of ${open.ref}, until you open that tree again.`, 7000);
    if (kept === text) offer([]);
    else if (hasArrived) offer(JSON.parse(kept ?? "[]"));
    else if (isChanged(model) && text !== open.text) offer([]);
    open = { key, ref: model.summary.ref, text };
    if (offered.length) return;
    if (revisions.length) sessionStorage.setItem(key, text);
    else sessionStorage.removeItem(key);
  });
}
