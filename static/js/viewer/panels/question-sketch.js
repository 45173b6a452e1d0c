// The questions of a tree on objects are drawn on the game.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { SketchLayer } from "../../shared/sketch-layer.js";
import { shownSketch } from "../state/shown-sketch.js";

/** @type {Panel} */
export function mountQuestionSketch({ store, player, watch, isExported }) {
  const layer = new SketchLayer(byId("screen"));
  watch(["frame", "node"], (state) => layer.show(shownSketch(state)));
  // An exported page holds its drawings already.
  if (isExported) return;
  watch(["model", "tree", "node"], ({ model, tree, node }) => {
    // Asking would bring the game back in place of a counterexample.
    if (store.state.frame?.supposed) return;
    const isDrawn = model.summary.objects && node !== undefined && !tree?.isLeaf(node);
    player.setExtras({ question: isDrawn ? node : null });
  });
}
