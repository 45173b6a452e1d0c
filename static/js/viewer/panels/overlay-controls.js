// These controls say which map lies over the game, and how strongly.

/** @import { Panel } from "../context.js" */

import { byId, chosenNumber } from "../../shared/dom.js";

/** @type {Panel} */
export function mountOverlayControls({ store, watch, onNewModel, toggleNode, addShortcuts }) {
  const [opacity, follow] = ["opacity", "follow"].map((id) => byId(id, HTMLInputElement));
  const leafAction = byId("leaf-action", HTMLSelectElement);
  const radios = [...byId("why-panel").querySelectorAll("input")].filter(
    ({ name }) => name === "overlay",
  );

  for (const radio of radios) {
    const overlay = radio.value === "evidence" ? "evidence" : "weights";
    radio.addEventListener("change", () => store.set({ overlay }));
  }
  opacity.addEventListener("input", () => store.set({ opacity: opacity.valueAsNumber / 100 }));
  follow.addEventListener("change", () => store.set({ followsClosestCall: follow.checked }));
  leafAction.addEventListener("change", () => store.set({ leafAction: chosenNumber(leafAction) }));
  addShortcuts({
    key: "Escape",
    label: "Esc",
    does: "Clear the overlay",
    run: () => toggleNode(undefined),
  });

  onNewModel(({ model }) => {
    const options = model.actions.map(({ name }, action) => new Option(name, `${action}`));
    const usual = model.bounds.length ? "Its first control" : "Its choice";
    leafAction.replaceChildren(new Option(usual, ""), ...options);
  });
  watch(["overlay", "opacity", "followsClosestCall", "leafAction"], (state) => {
    for (const radio of radios) radio.checked = radio.value === state.overlay;
    opacity.valueAsNumber = Math.round(100 * state.opacity);
    follow.checked = state.followsClosestCall;
    leafAction.value = `${state.leafAction ?? ""}`;
  });
  watch(["tree", "maps", "node"], ({ tree, maps, node }) => {
    byId("leaf-choice").hidden = !(maps && tree?.slopes && node !== undefined && tree.isLeaf(node));
  });
}
