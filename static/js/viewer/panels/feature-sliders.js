// A number has a slider and a category a menu, which hold it at a value of the user's choice.

/** @import { Frame } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */
/** @import { Quantity } from "../state/quantities.js" */
/** @import { Tree } from "../tree/tree.js" */

import { byId, chosenNumber, html, menuOf, rangeInput, setText } from "../../shared/dom.js";
import { withPair } from "../../shared/edits.js";
import { formatFeature } from "../../shared/format.js";
import { formatReading, isSetAside } from "../descriptions.js";
import { exactText, withCategory } from "../state/quantities.js";

/** @typedef {{parts: HTMLElement[], show: (frame: Frame, isHeld: boolean) => void}} Holder */

/** @type {Panel} */
export function mountFeatureSliders({ store, player, watch, onNewTree }) {
  /** @type {({quantity: Quantity} & Holder)[]} */
  let holders = [];
  /** @type {HTMLInputElement | undefined} */
  let dragged;
  addEventListener("pointerup", () => (dragged = undefined));

  /** @type {(tree: Tree, quantity: Quantity) => Holder} */
  function sliderFor(tree, { features: [feature], isWhole }) {
    const [low, , high] = tree.rules?.ranges[feature] ?? [0, 0, 0];
    const room = isWhole && high > low ? 0 : 0.25 * (high - low) || 1;
    // Objects are measured in whole pixels.
    const slider =
      isWhole || tree.model.summary.objects
        ? rangeInput(Math.floor(low - room), Math.ceil(high + room), 1)
        : rangeInput(low - room, high + room, (high - low + 2 * room) / 200);
    slider.addEventListener("pointerdown", () => (dragged = slider));
    slider.addEventListener("input", () => {
      const value = isWhole ? slider.valueAsNumber : Number(slider.valueAsNumber.toPrecision(4));
      player.pause();
      player.edit({ held: withPair(store.state.activeEdits.held, feature, value) });
    });
    const value = html("span", { ariaHidden: "true" });
    return {
      parts: [slider, value],
      show({ state }, isHeld) {
        const isMoving = slider === dragged || (isHeld && slider === document.activeElement);
        if (!isMoving) slider.value = `${state[feature]}`;
        value.classList.toggle("held", isHeld);
        setText(value, formatReading(state[feature], tree, feature));
      },
    };
  }

  /** @type {(tree: Tree, quantity: Quantity) => Holder} */
  function menuFor(_, quantity) {
    const options = quantity.flags.map(({ label }, category) => new Option(label, `${category}`));
    const menu = menuOf([new Option("", ""), ...options]);
    menu.addEventListener("change", () => {
      player.pause();
      player.edit({
        held: withCategory(store.state.activeEdits.held, quantity, chosenNumber(menu)),
      });
    });
    return {
      parts: [menu],
      show({ state }, isHeld) {
        const category = quantity.flags.findIndex(({ feature }) => state[feature] > 0.5);
        const value = isHeld && category >= 0 ? `${category}` : "";
        if (menu.value !== value) menu.value = value;
        menu.classList.toggle("held", isHeld);
        setText(menu.options[0], isHeld ? "as it is" : `as it is: ${exactText(quantity, state)}`);
      },
    };
  }

  onNewTree(({ tree }) => {
    // Holding what is never asked about changes nothing.
    const shown = tree?.quantities.filter((quantity) => !isSetAside(tree, quantity)) ?? [];
    holders = shown.flatMap((quantity) =>
      tree ? { quantity, ...(quantity.flags.length ? menuFor : sliderFor)(tree, quantity) } : [],
    );
    const rows = holders.map(({ quantity, parts }) =>
      html("label", {}, html("span", {}, formatFeature(quantity)), ...parts),
    );
    byId("held").replaceChildren(...rows);
    // The values have room for the longest of them, as a column that grew would move the sliders.
    const lengths = shown.map(({ features: [feature] }) => {
      const [low, , high] = tree?.rules?.ranges[feature] ?? [0, 0, 0];
      return formatReading(-2 * Math.max(-low, high), tree, feature).length;
    });
    byId("held").style.setProperty("--digits", `${Math.max(0, ...lengths)}`);
  });

  watch(["tab", "tree", "frame"], ({ tab, frame }) => {
    if (tab !== "if") return;
    const held = new Set(frame.meddling.held.map(([feature]) => feature));
    for (const { quantity, show } of holders) {
      show(
        frame,
        quantity.features.some((feature) => held.has(feature)),
      );
    }
  });
}
