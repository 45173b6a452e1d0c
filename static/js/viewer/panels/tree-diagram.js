// The diagram shows the tree with its red path, its legend and its tools.

/** @import { Panel } from "../context.js" */
/** @import { ViewerState } from "../state/viewer-state.js" */
/** @import { NodeRenderer } from "../tree/node-shapes.js" */

import { deepEqual } from "../../shared/deep-equal.js";
import { byId, chosenNumber } from "../../shared/dom.js";
import { arrange } from "../tree/arrangement.js";
import { PIXEL_FORMS } from "../tree/pixel-forms.js";
import { PixelNodes } from "../tree/pixel-nodes.js";
import { RULE_FORMS, RuleNodes } from "../tree/rule-nodes.js";
import { TreeView } from "../tree/tree-view.js";

const ZOOM_FACTOR = 1.4;
const NODE_KEYS = /** @type {const} */ (["tree", "maps", "scene", "plane", "captions"]);

/** @type {Panel} */
export function mountTreeDiagram({ store, watch, onNewModel, toggleNode, addShortcuts }) {
  const [diagram, plane] = [byId("diagram"), byId("plane", HTMLSelectElement)];
  const tracking = byId("keep-path", HTMLInputElement);
  /** @type {NodeRenderer[]} These are the forms in which the tree can be drawn. */
  let renderers = [];
  let form = 0;
  /** Until the user folds or unfolds, the folds follow the size of the panel. */
  let isFoldedByHand = false;
  let isNew = true;
  const view = new TreeView({
    onChoose: toggleNode,
    onFold(node) {
      const folded = new Set(store.state.folded);
      if (!folded.delete(node)) folded.add(node);
      fold(folded);
    },
    usesKeyboard: () => store.state.usesKeyboard,
  });

  /** @param {ReadonlySet<number>} folded */
  function fold(folded) {
    isFoldedByHand = true;
    store.set({ folded });
    store.flush();
  }

  function draw() {
    const { tree, folded, draggedThreshold, tab } = store.state;
    const room = { width: diagram.clientWidth, height: diagram.clientHeight };
    if (!tree || !renderers.length || !room.width) return;
    // What the user is zooming into, dragging or editing must stay where it is.
    const isHeld = !view.panZoom.isFitted || Boolean(draggedThreshold);
    const keepsFolds = isFoldedByHand || isHeld || (tab === "edit" && !isNew);
    const forms = isHeld ? [renderers[form]] : renderers;
    const arrangement = arrange(tree, forms, room, keepsFolds ? folded : undefined);
    if (!isHeld) form = arrangement.form;
    isNew = false;
    view.draw(tree, renderers[form], arrangement);
    byId("unfold").hidden = !arrangement.folded.size;
    if (!deepEqual([...arrangement.folded], [...folded])) store.set({ folded: arrangement.folded });
    light();
  }

  function light() {
    const { frame, node, tracksPath, draggedThreshold } = store.state;
    if (!frame) return;
    view.light(frame, node, draggedThreshold);
    if (tracksPath && frame.route) view.revealPath(frame.route.path);
  }

  function fit() {
    view.panZoom.fit();
    draw();
  }

  byId("fit").addEventListener("click", fit);
  byId("unfold").addEventListener("click", () => {
    fold(new Set());
    byId("fit").focus();
  });
  byId("zoom-in").addEventListener("click", () => view.panZoom.zoomBy(ZOOM_FACTOR));
  byId("zoom-out").addEventListener("click", () => view.panZoom.zoomBy(1 / ZOOM_FACTOR));
  plane.addEventListener("change", () => store.set({ plane: chosenNumber(plane) }));
  tracking.addEventListener("change", () => store.set({ tracksPath: tracking.checked }));
  addShortcuts({ key: "f", label: "F", does: "Fit the tree", run: fit });
  // A resize is reported before the panels have drawn a change that is still due.
  new ResizeObserver(() => {
    store.flush();
    draw();
  }).observe(diagram);

  onNewModel(({ model }) => {
    const options = (model.tree?.planes ?? []).map(({ title }, at) => new Option(title, `${at}`));
    plane.replaceChildren(new Option("what counts most", ""), ...options);
    byId("plane-choice").hidden = options.length < 2;
    [isFoldedByHand, isNew] = [false, true];
    view.panZoom.fit();
  });
  watch(["plane", "tracksPath"], (state) => {
    plane.value = `${state.plane ?? ""}`;
    tracking.checked = state.tracksPath;
  });
  watch(NODE_KEYS, (state) => (renderers = renderersFor(state)));
  watch([...NODE_KEYS, "folded"], draw);
  watch(["frame", "node", "tracksPath", "draggedThreshold"], light);
}

/**
 * @param {Pick<ViewerState, "tree" | "maps" | "scene" | "plane" | "captions">} state
 * @returns {NodeRenderer[]}
 */
function renderersFor({ tree, maps, scene, plane, captions }) {
  const rules = tree?.rules;
  if (rules) return RULE_FORMS.map((form) => new RuleNodes(tree, rules, form));
  if (!tree || !maps) return [];
  return PIXEL_FORMS.map((form) => new PixelNodes(tree, { maps, scene, plane, captions }, form));
}
