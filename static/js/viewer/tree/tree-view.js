// The view draws a tree as SVG, and lights the red path on it.

/** @import { Frame } from "../../shared/messages.js" */
/** @import { ViewerState } from "../state/viewer-state.js" */
/** @import { Arrangement } from "./arrangement.js" */
/** @import { NodeRenderer } from "./node-shapes.js" */
/** @import { Bounds } from "./pan-zoom.js" */
/** @import { Tree } from "./tree.js" */

import { deepEqual } from "../../shared/deep-equal.js";
import { byId, svg } from "../../shared/dom.js";
import { PADDING, READABLE_SCALE } from "./arrangement.js";
import { FoldedPath } from "./folded-path.js";
import { box } from "./node-shapes.js";
import { PanZoom } from "./pan-zoom.js";
import { boundsOf, hiddenNodes, layOutTree } from "./tree-layout.js";

/**
 * @typedef {object} DrawnNode
 * @property {Bounds} bounds
 * @property {Element} button
 * @property {Element} ring
 * @property {Element} [edge] The edge comes from its parent.
 * @property {Element} [litEdge]
 */

/**
 * @typedef {object} TreeListeners
 * @property {(node: number, action?: number) => void} onChoose A linear leaf's map adds its action.
 * @property {(node: number) => void} onFold
 * @property {() => boolean} usesKeyboard Otherwise Space plays the game, and presses no node.
 */

export class TreeView {
  #edges = byId("edges", SVGGElement);
  #nodes = byId("nodes", SVGGElement);
  panZoom = new PanZoom(byId("tree"), [this.#edges, this.#nodes]);
  /** @type {Map<number, DrawnNode>} */
  #drawn = new Map();
  /** @type {NodeRenderer | undefined} */
  #renderer;
  /** @type {FoldedPath | undefined} */
  #foldedPath;
  /** @type {unknown} The nodes were last drawn with these folds, and this strip. */
  #shape;
  #listeners;

  /** @param {TreeListeners} listeners */
  constructor(listeners) {
    this.#listeners = listeners;
  }

  /**
   * If only the scale has changed, the nodes stay, and with them the focus.
   * @param {Tree} tree
   * @param {NodeRenderer} renderer
   * @param {Arrangement} arrangement
   */
  draw(tree, renderer, { folded, strip, scale }) {
    const shape = [[...folded], strip];
    if (renderer !== this.#renderer || !deepEqual(shape, this.#shape)) {
      this.#shape = shape;
      this.#drawNodes(tree, renderer, folded);
      this.#foldedPath?.dispose();
      this.#foldedPath = new FoldedPath(tree, renderer, hiddenNodes(tree, folded), strip, (node) =>
        this.#nodeButton(tree, renderer, node),
      );
    }
    this.#foldedPath?.scaleTo(scale);
    const least = Math.ceil(this.panZoom.bounds.bottom * READABLE_SCALE) + 2 * PADDING;
    byId("tree").style.setProperty("--readable-height", `${least}px`);
    if (this.panZoom.isFitted) this.panZoom.fit();
  }

  /**
   * @param {Tree} tree
   * @param {NodeRenderer} renderer
   * @param {ReadonlySet<number>} folded
   */
  #drawNodes(tree, renderer, folded) {
    const [edges, lights] = [svg("g", {}), svg("g", {})];
    this.#renderer = renderer;
    this.#edges.replaceChildren(edges, lights);
    this.#nodes.replaceChildren();
    this.#drawn.clear();

    const placed = layOutTree(tree, folded, renderer);
    this.panZoom.bounds = boundsOf(placed, folded);
    for (const own of placed) {
      const { node, x, y, size, edge } = own;
      const transform = `translate(${x} ${y})`;
      const button = this.#nodeButton(tree, renderer, node);
      button.setAttribute("transform", transform);
      this.#nodes.append(button);
      if (!tree.isLeaf(node)) {
        this.#nodes.append(this.#foldButton(tree, node, folded.has(node), x, y + size.height));
      }

      const ring = box(size, "ring", 1);
      ring.setAttribute("transform", transform);
      ring.setAttribute("data-node", `${node}`);
      lights.append(ring);
      /** @type {DrawnNode} */
      const drawn = { bounds: boundsOf([own], folded), button, ring };
      if (edge) {
        const { path: d, isRight } = edge;
        drawn.edge = edges.appendChild(svg("path", { class: isRight ? "edge right" : "edge", d }));
        drawn.litEdge = lights.appendChild(svg("path", { class: "lit-edge", d }));
      }
      this.#drawn.set(node, drawn);
    }
  }

  /**
   * A frame that asks the tree nothing, such as an empty pad, lights no path.
   * @param {Frame} frame
   * @param {number | undefined} chosen
   * @param {ViewerState["draggedThreshold"]} dragged
   */
  light(frame, chosen, dragged) {
    const [{ route }, path] = [frame, frame.route?.path ?? []];
    this.#foldedPath?.show(
      path.filter((node) => !this.#drawn.has(node)),
      chosen,
    );
    this.#renderer?.update?.(frame, dragged);
    const [turns, forced] = [new Map(frame.why_not?.turns), new Map(frame.meddling.forced)];
    for (const [node, { button, ring, edge, litEdge }] of this.#drawn) {
      const onPath = path.includes(node);
      ring.classList.toggle("on-path", onPath);
      ring.classList.toggle("likeliest", node === route?.likeliest && !onPath);
      button.classList.toggle("would-turn", turns.has(node));
      button.classList.toggle("forced", forced.has(node));
      litEdge?.classList.toggle("on-path", onPath);
      updateAttribute(edge, "stroke-width", (1.25 + 4 * (route?.reach[node] ?? 0)).toFixed(1));
      updateAttribute(button, "aria-pressed", `${node === chosen}`);
    }
  }

  /** @param {number[]} path */
  revealPath(path) {
    const end = this.#drawn.get(path.findLast((node) => this.#drawn.has(node)) ?? 0);
    if (end) this.panZoom.reveal(end.bounds);
  }

  /**
   * @param {Tree} tree
   * @param {NodeRenderer} renderer
   * @param {number} node
   */
  #nodeButton(tree, renderer, node) {
    const button = svg("g", { class: "node", "data-node": node }, ...renderer.draw(node));
    button.classList.toggle("revised", Boolean(tree.model.draft?.changed.includes(node)));
    this.#makeButton(
      button,
      [tree.fullTitle(node), renderer.describe(node)].filter(Boolean).join(": "),
      (event) => {
        const cell = /** @type {Element} */ (event.target).closest("[data-action]");
        this.#listeners.onChoose(node, cell ? Number(cell.getAttribute("data-action")) : undefined);
      },
    );
    return button;
  }

  /**
   * @param {Tree} tree
   * @param {number} node
   * @param {boolean} isFolded
   * @param {number} x
   * @param {number} y
   */
  #foldButton(tree, node, isFolded, x, y) {
    const transform = `translate(${x} ${y + 11})`;
    const button = svg(
      "g",
      { class: "fold", transform, id: `fold-${node}` },
      svg("circle", { r: 8 }),
      svg("text", { y: 5 }, isFolded ? "+" : "−"),
    );
    const label = isFolded
      ? `Unfold the ${tree.leavesUnder(node).length} leaves under question ${node + 1}`
      : `Fold question ${node + 1}`;
    button.append(svg("title", {}, label));
    this.#makeButton(button, label, () => {
      this.#listeners.onFold(node);
      byId(`fold-${node}`).focus({ preventScroll: true });
    });
    return button;
  }

  /**
   * @param {SVGElement} element
   * @param {string} label
   * @param {(event: Event) => void} press
   */
  #makeButton(element, label, press) {
    Object.assign(element, { role: "button", tabIndex: 0, ariaLabel: label });
    element.addEventListener("click", press);
    element.addEventListener("keydown", (event) => {
      const isSpace = event.key === " " && this.#listeners.usesKeyboard();
      if (event.key === "Enter" || isSpace)
        element.dispatchEvent(new Event("click", { bubbles: true }));
    });
  }
}

/**
 * @param {Element | undefined} element
 * @param {string} attribute
 * @param {string} value
 */
function updateAttribute(element, attribute, value) {
  if (element?.getAttribute(attribute) !== value) element?.setAttribute(attribute, value);
}
