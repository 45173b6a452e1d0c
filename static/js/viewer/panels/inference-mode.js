// The user chooses how the tree's answers become a move.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";

/** @type {Panel} */
export function mountInferenceMode({ store, player, watch, onNewModel }) {
  const mode = byId("mode", HTMLSelectElement);
  mode.addEventListener("change", () => {
    player.edit({ mode: mode.value === store.state.model?.mode ? null : mode.value });
  });

  onNewModel(({ model }) => mode.replaceChildren(...model.modes.map((name) => new Option(name))));
  watch(["model", "activeEdits"], ({ model, activeEdits }) => {
    mode.value = activeEdits.mode ?? model.mode;
  });
}
