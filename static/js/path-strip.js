// The part of the path that runs on beneath a fold, in a row of its own at a readable size.

/** @import { Tree } from "./tree.js" */
/** @import { Art } from "./tree-nodes.js" */

import { byId, svg } from "./dom.js";

const GAP = 26;

export class PathStrip {
  #canvas = byId("strip", SVGSVGElement);
  /** @type {Map<number, Element>} Each is drawn when the path first comes by. */
  #buttons = new Map();
  #shown = "";
  #buttonFor;
  #tree;
  #art;

  /**
   * @param {Tree} tree
   * @param {Art} art
   * @param {number} longest How many nodes a path can have beneath the folds.
   * @param {(node: number) => Element} buttonFor
   */
  constructor(tree, art, longest, buttonFor) {
    this.#tree = tree;
    this.#art = art;
    this.#buttonFor = buttonFor;
    const width = (longest - 1) * (art.question.width + GAP) + art.leaf.width + GAP + 4;
    const height = Math.max(art.question.height, art.leaf.height) + 8;
    this.#canvas.setAttribute("viewBox", `0 -4 ${Math.max(width, 1)} ${height}`);
    this.#canvas.replaceChildren();
    byId("beneath").hidden = !longest;
  }

  /**
   * @param {number[]} nodes
   * @param {number | undefined} chosen
   */
  show(nodes, chosen) {
    if (this.#shown === `${nodes} ${chosen}`) return;
    this.#shown = `${nodes} ${chosen}`;
    const { question, leaf } = this.#art;
    const parts = nodes.flatMap((node, index) => {
      const left = index * (question.width + GAP) + GAP;
      const button = this.#buttons.get(node) ?? this.#buttonFor(node);
      this.#buttons.set(node, button);
      const { width } = this.#tree.isLeaf(node) ? leaf : question;
      button.setAttribute("transform", `translate(${left + width / 2})`);
      button.ariaPressed = `${node === chosen}`;
      const d = `M${left - GAP + 4} ${Math.min(question.height, leaf.height) / 2}h${GAP - 8}`;
      return [svg("path", { class: "lit-edge on-path", d }), button];
    });
    this.#canvas.replaceChildren(...parts);
  }
}
