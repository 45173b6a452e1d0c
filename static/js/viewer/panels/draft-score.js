// The draft's bar shows how it scores against the stored tree, as the server's worker plays on.

/** @import { TrialRow } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, html, setText } from "../../shared/dom.js";
import { sleep } from "../../shared/sleep.js";
import { isChanged } from "../state/drafting.js";
import { describeMethod, describeProgress, describeRow } from "../trial-words.js";

const ASK_EVERY_MS = 300;

/** @type {Panel} */
export function mountDraftScore({ store, player, watch, isExported }) {
  if (isExported) return;

  watch(["model"], async ({ model }) => {
    if (!isChanged(model) || model.replay) return;
    const isCurrent = () => model === store.state.model;
    while (isCurrent()) {
      await sleep(ASK_EVERY_MS);
      const trial = await player.ask("trial", () => (isCurrent() ? null : undefined));
      if (!trial || !isCurrent()) return;
      store.set({ trial });
      if (trial.refusal || trial.games === trial.planned) return;
    }
  });

  watch(["model", "trial"], ({ model, trial }) => {
    const table = byId("trial");
    const isScored = isChanged(model) && !model.replay && !trial?.refusal;
    const idle = isChanged(model)
      ? trial?.refusal || "There is no game in which to score it."
      : model.draft
        ? "Only its rules are new, so it plays as the stored tree does."
        : "Each change is scored here, against the stored tree on the same seeds.";
    table.ariaBusy = `${isScored && (!trial || trial.games < trial.planned)}`;
    table.title = trial?.games ? describeMethod(trial) : "";
    table.replaceChildren(...(isScored ? (trial?.rows ?? []).map(cellFor) : []));
    setText(byId("trial-progress"), isScored ? describeProgress(trial) : "");
    setText(byId("trial-note"), isScored ? "" : idle);
  });
}

/** @param {TrialRow} row */
function cellFor(row) {
  const { means, difference, tone } = describeRow(row);
  return html(
    "li",
    {},
    html("span", {}, html("span", { className: "muted" }, row.name), ` ${means}`),
    html("b", { className: tone }, difference),
  );
}
