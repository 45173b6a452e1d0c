// The part of the path that runs on beneath a fold has rows of its own, at a readable size.
// Each node is made once, and then only shown or hidden.

/** @import { NodeRenderer } from "./node-shapes.js" */
/** @import { Tree } from "./tree.js" */

import { byId, svg } from "../../shared/dom.js";

const GAP = 26;
const EDGE = 4;
const LEAST_SCALE = 0.7;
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
  #size;
  #timer = 0;

  /**
   * @param {Tree} tree
   * @param {NodeRenderer} renderer
   * @param {[node: number, place: number][]} hidden These nodes lie beneath a fold.
   * @param {(node: number) => Element} buttonFor
   */
  constructor(tree, renderer, hidden, buttonFor) {
    const longest = Math.max(0, ...hidden.map(([, place]) => place + 1));
    this.#tree = tree;
    this.#renderer = renderer;
    this.#buttonFor = buttonFor;
    const pitch = renderer.question.width + GAP;
    const room = byId("brain").clientWidth / LEAST_SCALE;
    const inOneRow = (longest - 1) * pitch + renderer.leaf.width + GAP + EDGE;
    const across = inOneRow <= room ? longest : Math.max(2, Math.floor(room / pitch));
    const rows = longest ? Math.ceil(longest / across) : 1;
    const width =
      rows > 1
        ? (across - 1) * pitch + Math.max(pitch, renderer.leaf.width + GAP) + EDGE
        : inOneRow;
    const height = Math.max(renderer.question.height, renderer.leaf.height) + 2 * EDGE;
    this.#size = { width, height, across, rows };
    this.#row.style.setProperty("--shape", `${width / (height * rows)}`);
    this.#row.classList.toggle("wrapped", rows > 1);
    this.#row.replaceChildren();
    byId("beneath").hidden = !longest;
    this.#drawAhead(hidden.slice(0, DRAWN_AHEAD));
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
    const [{ question, leaf }, whole] = [this.#renderer, this.#size];
    const { width } = this.#tree.isLeaf(node) ? leaf : question;
    const [left, room] = [-width / 2 - GAP, width + GAP + EDGE];
    const d = `M${left + 6} ${Math.min(question.height, leaf.height) / 2}h${GAP - 12}`;
    const card = svg(
      "svg",
      { viewBox: `${left} ${-EDGE} ${room} ${whole.height}` },
      svg("path", { class: "lit-edge on-path", d }),
      this.#buttonFor(node),
    );
    card.style.left = `${(100 * (place % whole.across) * (question.width + GAP)) / whole.width}%`;
    card.style.width = `${(100 * room) / whole.width}%`;
    card.style.top = `${(100 * Math.floor(place / whole.across)) / whole.rows}%`;
    card.style.height = `${100 / whole.rows}%`;
    this.#cards.set(node, card);
    card.setAttribute("data-place", `${place}`);
    // The cards stand in order of depth, so that Tab follows the path.
    return this.#row.insertBefore(card, this.#row.querySelector(`[data-place="${place + 1}"]`));
  }
}
