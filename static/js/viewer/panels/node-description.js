// The chosen node: what the panel says about it, and which map lies over the picture.

/** @import { Export, Frame, Model, Route } from "./messages.js" */
/** @import { PixelArt } from "./pixel-art.js" */
/** @import { Tree } from "./tree.js" */

import { playback } from "./connection.js";
import { byId, setText } from "./dom.js";
import { showLeafPlot } from "./leaf-plot.js";
import { slid } from "./maps.js";
import { closestCall, inputsOf } from "./tree.js";
import { describePixelNode, describeRuleNode } from "./wording.js";

const follow = byId("follow", HTMLInputElement);
const leafAction = byId("leaf-action", HTMLSelectElement);
const evidence = /** @type {HTMLInputElement} */ (document.querySelector("[value=evidence]"));

export class Inspector {
  /** @type {number | undefined} */
  node;

  /** @param {Model} model */
  open({ actions }) {
    this.node = undefined;
    const each = actions.map(({ name }, action) => new Option(name, `${action}`));
    leafAction.replaceChildren(new Option("Its choice", ""), ...each);
  }

  showEvidence() {
    evidence.checked = true;
  }

  /**
   * What lies over the picture, for a figure to show the same.
   * @param {PixelArt | undefined} art
   * @returns {Omit<Export, "format">}
   */
  overlay(art) {
    const kind = evidence.checked ? "evidence" : "weights";
    return {
      node: this.node ?? null,
      overlay: art && this.node === undefined ? "none" : kind,
      plane: art?.plane ?? 0,
      action: leafAction.value ? Number(leafAction.value) : null,
    };
  }

  /**
   * A second click on the same thing lets it go.
   * @param {number | undefined} node
   * @param {number} [action]
   */
  choose(node, action) {
    const isSame = node === this.node && (action === undefined || `${action}` === leafAction.value);
    this.node = isSame && !follow.checked ? undefined : node;
    leafAction.value = `${action ?? ""}`;
    follow.checked = false;
  }

  /**
   * Returns the map that belongs over the picture.
   * @param {Tree} tree
   * @param {PixelArt | undefined} art
   * @param {Frame} frame
   * @param {Route} route
   */
  show(tree, art, frame, route) {
    if (follow.checked) this.node = closestCall(route) ?? 0;
    if (this.node !== undefined && !tree.has(this.node)) this.node = undefined;
    const { node } = this;
    const isLeaf = node !== undefined && tree.isLeaf(node);
    const logits = isLeaf && !tree.isContinuous ? tree.logitsOf(node, inputsOf(frame)) : undefined;
    const mapped = Number(leafAction.value || logits?.indexOf(Math.max(...logits)) || 0);
    const plane = evidence.checked ? "" : art?.maps.pixels.planes[art.plane];
    const [title, text] = art
      ? describePixelNode(tree, node, frame, route, plane, mapped)
      : describeRuleNode(tree, node, frame, route);
    setText(byId("chosen-title"), title);
    setText(byId("chosen-text"), text);
    byId("leaf-choice").hidden = !(art && isLeaf && tree.slopes);
    // An exported page does without Plotly's megabytes.
    showLeafPlot(tree, playback ? undefined : logits);
    if (!art || node === undefined) return undefined;
    const row = isLeaf ? tree.slopesOf(node, mapped) : tree.weightsOf(node);
    if (!row) return undefined;
    const map = evidence.checked
      ? art.maps.evidence(row, new Uint8Array(frame.observation))
      : art.maps.weights(row, art.plane);
    return slid(art.maps.pixels, map, frame.slide);
  }
}
