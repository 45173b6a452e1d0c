// The part of the path that runs on beneath a fold has rows of its own, at a readable size.
// Each node is made once, and then only shown or hidden.

/** @import { Strip } from "./arrangement.js" */
/** @import { NodeRenderer } from "./node-shapes.js" */
/** @import { Tree } from "./tree.js" */

import { byId, svg } from "../../shared/dom.js";
import { CARD_EDGE, CARD_GAP, READABLE_SCALE } from "./arrangement.js";

const DRAWN_AHEAD = 600;

export class FoldedPath {
  #row = byId("strip");
  /** @type {Map<number, SVGElement>} */
  #cards = new Map();
  /** @type {number[]} */
  #shown = [];
  #buttonFor;
  #tree;
  #renderer;
  #strip;
  #timer = 0;

  /**
   * @param {Tree} tree
   * @param {NodeRenderer} renderer
   * @param {[node: number, place: number][]} hidden These nodes lie beneath a fold.
   * @param {Strip} strip
   * @param {(node: number) => Element} buttonFor
   */
  constructor(tree, renderer, hidden, strip, buttonFor) {
    this.#tree = tree;
    this.#renderer = renderer;
    this.#buttonFor = buttonFor;
    this.#strip = strip;
    this.#row.replaceChildren();
    byId("beneath").hidden = !hidden.length;
    this.#drawAhead(hidden.slice(0, DRAWN_AHEAD));
  }

  /** @param {number} treeScale */
  scaleTo(treeScale) {
    const [{ width, rows, rowHeight }, scale] = [this.#strip, Math.max(treeScale, READABLE_SCALE)];
    this.#row.style.width = `${width * scale}px`;
    this.#row.style.height = `${rows * rowHeight * scale}px`;
  }

  /** A path that is replaced must stop drawing ahead. */
  dispose() {
    clearTimeout(this.#timer);
  }

  /**
   * A map takes a frame's time to make, and a new path needs several at once.
   * @param {[node: number, place: number][]} waiting
   */
  #drawAhead([next, ...rest]) {
    if (!next) return;
    this.#timer = setTimeout(() => {
      if (!this.#cards.has(next[0])) this.#draw(...next);
      this.#drawAhead(rest);
    });
  }

  /**
   * @param {number[]} nodes
   * @param {number | undefined} chosen
   */
  show(nodes, chosen) {
    for (const node of this.#shown) {
      if (!nodes.includes(node)) this.#cards.get(node)?.classList.remove("shown");
    }
    nodes.forEach((node, place) => {
      const card = this.#cards.get(node) ?? this.#draw(node, place);
      card.classList.toggle("shown", true);
      const button = card.children[1];
      if (button.ariaPressed !== `${node === chosen}`) button.ariaPressed = `${node === chosen}`;
    });
    this.#shown = nodes;
  }

  /**
   * @param {number} node
   * @param {number} place The node lies this far beneath its fold.
   */
  #draw(node, place) {
    const [{ question, leaf }, whole] = [this.#renderer, this.#strip];
    const { width } = this.#tree.isLeaf(node) ? leaf : question;
    const [left, room] = [-width / 2 - CARD_GAP, width + CARD_GAP + CARD_EDGE];
    const d = `M${left + 4} ${Math.min(question.height, leaf.height) / 2}h${CARD_GAP - 10}`;
    const card = svg(
      "svg",
      { viewBox: `${left} ${-CARD_EDGE} ${room} ${whole.rowHeight}` },
      svg("path", { class: "lit-edge on-path", d }),
      this.#buttonFor(node),
    );
    card.style.left = `${(100 * (place % whole.across) * (question.width + CARD_GAP)) / whole.width}%`;
    card.style.width = `${(100 * room) / whole.width}%`;
    card.style.top = `${(100 * Math.floor(place / whole.across)) / whole.rows}%`;
    card.style.height = `${100 / whole.rows}%`;
    this.#cards.set(node, card);
    card.setAttribute("data-place", `${place}`);
    // The cards stand in order of depth, so that Tab follows the path.
    return this.#row.insertBefore(card, this.#row.querySelector(`[data-place="${place + 1}"]`));
  }
}
