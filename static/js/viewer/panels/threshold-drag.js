// While the Edit tab is open, the threshold on each question's gauge can be dragged along it.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import {
  changingQuestion,
  isOnWholeNumber,
  snapped,
  thresholdSpan,
  withThreshold,
} from "../state/node-forms.js";

/** The gauge squeezes all sums into its width, so its very ends lie infinitely far. */
const FURTHEST = 0.98;

/** @type {Panel} */
export function mountThresholdDrag({ store, drafting, watch, selectNode }) {
  const panel = byId("brain");
  const handleOf = (/** @type {Event} */ { target }) =>
    target instanceof Element ? target.closest(".handle") : null;
  // The tree pans by these, and must stay still under a handle.
  for (const type of ["mousedown", "touchstart"]) {
    panel.addEventListener(
      type,
      (event) => {
        if (!handleOf(event)) return;
        event.stopPropagation();
        event.preventDefault();
      },
      { capture: true, passive: false },
    );
  }

  panel.addEventListener("pointerdown", (down) => {
    const [handle, { tree, model }] = [handleOf(down), store.state];
    const node = Number(handle?.closest(".node")?.getAttribute("data-node"));
    const [form, question] = [model?.forms?.questions[node], tree?.rules?.questions[node]];
    if (!(handle instanceof SVGGraphicsElement) || !tree || !form || !question) return;
    const reach = Number(handle.dataset.reach) * (handle.getScreenCTM()?.a ?? 1);
    const { step } = thresholdSpan(tree, node, form);
    const [gesture, end] = [{}, new AbortController()];

    /** @param {PointerEvent} move */
    function follow({ clientX }) {
      if (!tree || !form || !question) return;
      const lean = Math.max(-FURTHEST, Math.min(FURTHEST, (clientX - down.clientX) / reach));
      const shift = (question.usual || 1) * Math.atanh(lean) * (form.below ? -1 : 1);
      const shown = snapped(form.threshold + shift + +isOnWholeNumber(tree, form) / 2, step);
      store.set({ draggedThreshold: { node, from: question.threshold, lean } });
      drafting.reviseDuring(
        gesture,
        changingQuestion(node, (now) => withThreshold(tree, now, shown)),
      );
    }

    function release() {
      end.abort();
      store.set({ draggedThreshold: undefined });
    }

    // Each revision draws the nodes anew, so the panel holds the pointer.
    panel.setPointerCapture(down.pointerId);
    panel.addEventListener("pointermove", follow, { signal: end.signal });
    panel.addEventListener("lostpointercapture", release, { signal: end.signal });
    selectNode(node);
  });

  watch(["tab", "draggedThreshold"], ({ tab, draggedThreshold }) => {
    panel.classList.toggle("editing", tab === "edit");
    panel.classList.toggle("dragging", Boolean(draggedThreshold));
  });
}
