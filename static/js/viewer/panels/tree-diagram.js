// The diagram shows the tree with its red path, its legend and its tools.

/** @import { Panel } from "../context.js" */
/** @import { ViewerState } from "../state/viewer-state.js" */
/** @import { NodeRenderer } from "../tree/node-shapes.js" */

import { byId, chosenNumber } from "../../shared/dom.js";
import { PixelNodes } from "../tree/pixel-nodes.js";
import { RuleNodes } from "../tree/rule-nodes.js";
import { TreeView } from "../tree/tree-view.js";

const ZOOM_FACTOR = 1.4;
const DRAWING_KEYS = /** @type {const} */ ([
  "tree",
  "maps",
  "scene",
  "plane",
  "captions",
  "folded",
]);

/** @type {Panel} */
export function mountTreeDiagram({ store, watch, onNewModel, toggleNode, addShortcuts }) {
  const plane = byId("plane", HTMLSelectElement);
  const tracking = byId("keep-path", HTMLInputElement);
  const view = new TreeView({
    onChoose: toggleNode,
    onFold(node) {
      const folded = new Set(store.state.folded);
      if (!folded.delete(node)) folded.add(node);
      store.set({ folded });
      store.flush();
    },
    usesKeyboard: () => store.state.usesKeyboard,
  });

  byId("fit").addEventListener("click", () => view.fit());
  byId("zoom-in").addEventListener("click", () => view.panZoom.zoomBy(ZOOM_FACTOR));
  byId("zoom-out").addEventListener("click", () => view.panZoom.zoomBy(1 / ZOOM_FACTOR));
  plane.addEventListener("change", () => store.set({ plane: chosenNumber(plane) }));
  tracking.addEventListener("change", () => store.set({ tracksPath: tracking.checked }));
  addShortcuts({ key: "f", label: "F", does: "Fit the tree", run: () => view.fit() });

  onNewModel(({ model }) => {
    const options = (model.tree?.planes ?? []).map(({ title }, at) => new Option(title, `${at}`));
    plane.replaceChildren(new Option("what counts most", ""), ...options);
    byId("plane-choice").hidden = options.length < 2;
  });
  watch(["plane", "tracksPath"], (state) => {
    plane.value = `${state.plane ?? ""}`;
    tracking.checked = state.tracksPath;
  });
  watch(DRAWING_KEYS, (state) => {
    const [{ tree, folded }, renderer] = [state, rendererFor(state)];
    if (!tree || !renderer) return;
    byId("left-key").textContent = `says ${tree.answer(false)}`;
    byId("right-key").textContent = `says ${tree.answer(true)}`;
    view.draw(tree, renderer, folded);
  });
  // Captions that come late make every question taller.
  watch(["captions"], () => store.state.tree && view.fit());
  watch(
    [...DRAWING_KEYS, "frame", "node", "tracksPath", "draggedThreshold"],
    ({ frame, node, tracksPath, draggedThreshold }) => {
      if (!frame.route) return;
      view.light(frame, frame.route, node, draggedThreshold);
      if (tracksPath) view.revealPath(frame.route.path);
    },
  );
}

/**
 * @param {Pick<ViewerState, "tree" | "maps" | "scene" | "plane" | "captions">} state
 * @returns {NodeRenderer | undefined}
 */
function rendererFor({ tree, maps, scene, plane, captions }) {
  if (tree?.rules) return new RuleNodes(tree, tree.rules);
  return tree && maps && scene ? new PixelNodes(tree, maps, scene, plane, captions) : undefined;
}
