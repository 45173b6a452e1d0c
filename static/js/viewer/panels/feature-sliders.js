// Each named feature has a slider, which holds it at a value of the user's choice.

/** @import { Panel } from "../context.js" */

import { byId, html, rangeInput, setText } from "../../shared/dom.js";
import { withPair } from "../../shared/edits.js";
import { formatFeature, formatNumber } from "../../shared/format.js";

/** @type {Panel} */
export function mountFeatureSliders({ store, player, watch, onNewModel }) {
  /** @type {{slider: HTMLInputElement, value: HTMLElement}[]} */
  let controls = [];
  /** @type {HTMLInputElement | undefined} */
  let dragged;
  addEventListener("pointerup", () => (dragged = undefined));

  onNewModel(({ model, tree }) => {
    controls = (tree?.rules?.ranges ?? []).map(([low, , high], feature) => {
      const room = 0.25 * (high - low) || 1;
      const slider = rangeInput(low - room, high + room, (high - low + 2 * room) / 200);
      slider.addEventListener("pointerdown", () => (dragged = slider));
      slider.addEventListener("input", () => {
        const value = Number(slider.valueAsNumber.toPrecision(4));
        player.pause();
        player.edit({ held: withPair(store.state.activeEdits.held, feature, value) });
      });
      return { slider, value: html("span", { ariaHidden: "true" }) };
    });
    const rows = controls.map(({ slider, value }, i) =>
      html("label", {}, html("span", {}, formatFeature(model.features[i])), slider, value),
    );
    byId("held").replaceChildren(...rows);
  });

  watch(["tab", "tree", "frame"], ({ tab, tree, frame: { meddling, state } }) => {
    if (tab !== "if") return;
    controls.forEach(({ slider, value }, feature) => {
      const isHeld = meddling.held.some(([held]) => held === feature);
      const isMoving = slider === dragged || (isHeld && slider === document.activeElement);
      if (!isMoving) slider.value = `${state[feature]}`;
      value.classList.toggle("held", isHeld);
      setText(value, formatNumber(state[feature], tree?.spread[feature]));
    });
  });
}
