// The bar above a draft says that it is one, and undoes, discards or saves it.

/** @import { Panel } from "../context.js" */

import { byId, setText, showMessage } from "../../shared/dom.js";
import { formatCount } from "../../shared/format.js";
import { singlePress } from "../../shared/single-press.js";
import { summariseVerdicts } from "../rule-words.js";
import { isChanged, revisionsOf } from "../state/drafting.js";
import { forgetDraft } from "./kept-drafts.js";

/** @type {Panel} */
export function mountDraftBar(context) {
  const { store, player, drafting, watch, load, refreshListings, showToast, addShortcuts } =
    context;
  if (context.isExported) return;
  const [dialog, name] = [byId("saving", HTMLDialogElement), byId("tree-name", HTMLInputElement)];

  byId("undo").addEventListener("click", drafting.undo);
  byId("redo").addEventListener("click", drafting.redo);
  byId("discard-draft").addEventListener("click", async () => {
    if (await drafting.discard()) showToast("This is the stored tree again. Redo brings it back.");
  });
  addShortcuts(
    { key: "Control+z", label: "Ctrl+Z", does: "Undo a change to the tree", run: drafting.undo },
    { key: "Control+Shift+z", label: "Ctrl+Shift+Z", does: "Redo it", run: drafting.redo },
  );

  byId("save-draft").addEventListener("click", () => {
    const { model, verdicts } = store.state;
    player.pause();
    setText(byId("saving-parent"), model?.summary.ref ?? "");
    showMessage(byId("saving-problem"), summariseVerdicts(verdicts).warning);
    name.value = "";
    dialog.showModal();
  });
  byId("cancel-saving").addEventListener("click", () => dialog.close());
  const save = singlePress(async () => {
    const { model, frame, edits } = store.state;
    const saved = await player.ask("store", () =>
      model === store.state.model ? { name: name.value } : undefined,
    );
    if (!saved) {
      showMessage(byId("saving-problem"), store.state.notice);
      return store.set({ notice: "" });
    }
    dialog.close();
    forgetDraft(model?.draft?.parent);
    await Promise.all([
      load({ ref: saved.ref, seed: frame?.seed, step: frame?.step, edits }, false),
      refreshListings(),
    ]);
    showToast(`Saved as ${saved.ref}. The Keep tab exports it.`, 7000);
  });
  byId("confirm-saving").addEventListener("click", save);
  byId("saving-form").addEventListener("submit", save);

  watch(["model", "tab", "undone"], ({ model, tab, undone }) => {
    const { length } = revisionsOf(model);
    byId("draft").hidden = !length && !undone.length && tab !== "edit";
    byId("draft").classList.toggle("unsaved", length > 0);
    setText(
      byId("draft-title"),
      length ? `Draft, ${formatCount(length, "change", "changes")}` : "No changes",
    );
    byId("draft-title").title = isChanged(model) ? `It was ${model.draft?.parent_size}` : "";
    for (const id of ["undo", "discard-draft", "save-draft"])
      byId(id, HTMLButtonElement).disabled = !length;
    byId("redo", HTMLButtonElement).disabled = !undone.length;
  });
}
