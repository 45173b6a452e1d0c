// The user can give the chosen node a name.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { isChanged } from "../state/drafting.js";

/** @type {Panel} */
export function mountNodeName({ player, watch }) {
  const field = byId("node-name", HTMLInputElement);
  byId("naming").addEventListener("submit", (event) => event.preventDefault());

  watch(["tree", "marks", "node"], ({ tree, marks, node }) => {
    byId("node-card").hidden = node === undefined;
    if (!tree || node === undefined) return;
    // The text belongs to the node that was shown while it was typed.
    field.onchange = () => player.ask("name", { node, text: field.value });
    field.disabled = isChanged(tree.model);
    const name = marks.names[node];
    field.value = name?.text ?? "";
    field.placeholder = tree.isLeaf(node) ? "What it is for" : "What makes it say yes (amber)?";
    if (field.disabled) field.placeholder = "Save the draft to name its nodes";
    byId("model-labelled").hidden = name?.by !== "model";
  });
}
