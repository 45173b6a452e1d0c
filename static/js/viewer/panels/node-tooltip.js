// A tooltip shows the sum behind a node while the pointer or the focus is on it.

/** @import { Panel } from "../context.js" */

import { byId, html } from "../../shared/dom.js";
import { sumRows } from "../tree/node-sums.js";

/** @type {Panel} */
export function mountNodeTooltip({ store, watch }) {
  const [panel, tip] = [byId("brain"), byId("arithmetic")];
  /** @type {Element | null} */
  let pointed = null;

  /** @param {EventTarget | null} target */
  function point(target) {
    // In a presentation the pointer rests wherever it was left, so only the keyboard points.
    const wanted = store.state.slideshow ? ".node:focus-visible" : ".node";
    const node = target instanceof Element ? target.closest(wanted) : null;
    if (node === pointed) return;
    pointed = node;
    // Placing the tooltip forces a layout, which can wait until the page is drawn.
    requestAnimationFrame(show);
  }

  function show() {
    const { tree, frame } = store.state;
    tip.hidden = !tree || !pointed?.isConnected;
    if (!tree || !frame || !pointed || tip.hidden) return;
    const node = Number(pointed.getAttribute("data-node"));
    const rows = sumRows(tree, node, frame);
    const cells = rows.map((row) => html("tr", {}, ...row.map((text) => html("td", {}, text))));
    tip.replaceChildren(html("b", {}, tree.fullTitle(node)), html("table", {}, ...cells));
    const { left, right, top } = pointed.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = tip;
    // The game lies beyond the panel's edge, and is to stay in view.
    const edge = Math.min(innerWidth, panel.getBoundingClientRect().right);
    const x = right + width + 14 < edge ? right + 10 : Math.max(4, left - width - 10);
    tip.style.translate = `${x}px ${Math.max(4, Math.min(top, innerHeight - height - 4))}px`;
  }

  for (const type of ["pointerover", "focusin"])
    panel.addEventListener(type, (e) => point(e.target));
  for (const type of ["pointerleave", "focusout"]) panel.addEventListener(type, () => point(null));
  addEventListener("keydown", ({ key }) => key === "Escape" && point(null));
  store.watch(["slideshow"], () => point(null));
  watch(["frame", "tree", "folded", "plane", "node"], show);
}
