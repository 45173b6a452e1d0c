// A heading and a few words say what the chosen node does on this frame.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { describePixelNode, describeRuleNode } from "../descriptions.js";
import { mappedAction, OVERLAY_KEYS } from "../state/node-overlay.js";

/** @type {Panel} */
export function mountNodeDescription({ watch }) {
  watch(OVERLAY_KEYS, (state) => {
    const { tree, maps, node, frame, overlay, plane } = state;
    if (!tree || !frame.route) return;
    const showsWeights = maps && node !== undefined && overlay === "weights";
    const words = showsWeights ? tree.model.tree?.planes[maps.planeOf(node, plane)] : undefined;
    const [title, text] = maps
      ? describePixelNode(tree, node, frame, frame.route, words, mappedAction(state))
      : describeRuleNode(tree, node, frame, frame.route);
    setText(byId("chosen-title"), title);
    setText(byId("chosen-text"), text);
  });
}
