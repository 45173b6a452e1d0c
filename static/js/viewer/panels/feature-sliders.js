// Each named feature has a slider, which holds it at a value of the user's choice.

/** @import { Panel } from "../context.js" */

import { byId, html, rangeInput, setText } from "../../shared/dom.js";
import { withPair } from "../../shared/edits.js";
import { formatFeature } from "../../shared/format.js";
import { formatReading } from "../descriptions.js";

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
      // Objects are measured in whole pixels.
      const slider = model.summary.objects
        ? rangeInput(Math.floor(low - room), Math.ceil(high + room), 1)
        : rangeInput(low - room, high + room, (high - low + 2 * room) / 200);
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
    // Objects have dozens of features, and holding one that is never asked about changes nothing.
    const shown = rows.filter((_, feature) => !model.summary.objects || tree?.uses(feature));
    byId("held").replaceChildren(...shown);
  });

  watch(["tab", "tree", "frame"], ({ tab, tree, frame: { meddling, state } }) => {
    if (tab !== "if") return;
    controls.forEach(({ slider, value }, feature) => {
      if (!slider.isConnected) return;
      const isHeld = meddling.held.some(([held]) => held === feature);
      const isMoving = slider === dragged || (isHeld && slider === document.activeElement);
      if (!isMoving) slider.value = `${state[feature]}`;
      value.classList.toggle("held", isHeld);
      setText(value, formatReading(state[feature], tree, feature));
    });
  });
}
