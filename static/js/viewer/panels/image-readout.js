// The readout under an image shows the answer and the label, and can filter for mistakes.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { neighbouringStep } from "../state/image-order.js";

/** @type {Panel} */
export function mountImageReadout({ store, player, watch }) {
  const number = byId("image-number", HTMLInputElement);
  const filter = byId("only-mistakes", HTMLInputElement);

  /** @param {number} step */
  function showImage(step) {
    player.pause();
    player.reset({ seed: 0, step });
  }

  number.addEventListener("change", () =>
    showImage(Math.max(0, Math.round(number.valueAsNumber) || 0)),
  );
  filter.addEventListener("change", () => {
    store.set({ onlyMistakes: filter.checked });
    const { model, frame, onlyMistakes } = store.state;
    if (model && frame && onlyMistakes) showImage(neighbouringStep(model, frame.step - 1, 1, true));
  });

  watch(["onlyMistakes"], ({ onlyMistakes }) => (filter.checked = onlyMistakes));
  watch(["model"], ({ model: { images, summary } }) => {
    if (!images) return;
    number.max = `${images.count - 1}`;
    filter.disabled = !images.mistakes.length;
    const [mistakes, count] = [images.mistakes.length, images.count].map((n) =>
      n.toLocaleString("en"),
    );
    byId("mistake-count").textContent = `(${mistakes} of ${count})`;
    byId("no-test-set").hidden = images.is_test;
    byId("missing-set").textContent = summary.game === "MNIST" ? "MNIST" : "its images";
  });
  watch(["model", "frame"], ({ model: { images, actions }, frame }) => {
    if (!images) return;
    const { action, label, step, blank } = frame;
    const isDrawn = label === null;
    setText(byId("answer"), blank ? "–" : actions[Number(action)].name);
    setText(byId("label"), isDrawn ? "Your drawing" : actions[label].name);
    setText(byId("verdict"), isDrawn ? "" : label === action ? "✓ right" : "✗ wrong");
    byId("verdict").classList.toggle("wrong", label !== action);
    if (document.activeElement !== number) number.value = `${step}`;
  });
}
