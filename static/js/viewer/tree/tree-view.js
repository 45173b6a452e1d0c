// The tree on the page: its layout, its folds, and the red path.

/** @import { Frame, Route } from "./messages.js" */
/** @import { Tree } from "./tree.js" */
/** @import { Art } from "./tree-nodes.js" */

import { hierarchy, tree as tidyTree } from "../vendor/d3.js";
import { Camera } from "./camera.js";
import { byId, svg } from "./dom.js";
import { PathStrip } from "./path-strip.js";
import { box } from "./tree-nodes.js";

/**
 * @typedef {object} Drawn
 * @property {import("./camera.js").Bounds} bounds
 * @property {Element} button
 * @property {Element} ring
 * @property {Element} [edge] From its parent.
 * @property {Element} [litEdge]
 */

const OPEN_LEAVES = 32;
const OPEN_DEPTH = 2;

export class TreeView {
  #edges = byId("edges", SVGGElement);
  #nodes = byId("nodes", SVGGElement);
  #keepPath = byId("keep-path", HTMLInputElement);
  #camera = new Camera(byId("tree"), [this.#edges, this.#nodes]);
  /** @type {Map<number, Drawn>} */
  #drawn = new Map();
  /** @type {Set<number>} */
  #folded = new Set();
  /** @type {{tree: Tree, art: Art} | undefined} */
  #subject;
  /** @type {PathStrip | undefined} */
  #strip;
  #onChoose;
  #onRedraw;

  /**
   * @param {(node: number, action?: number) => void} onChoose With the action of a clicked map.
   * @param {() => void} onRedraw The path must be lit again.
   */
  constructor(onChoose, onRedraw) {
    this.#onChoose = onChoose;
    this.#onRedraw = onRedraw;
    byId("fit").addEventListener("click", () => this.fit());
    byId("zoom-in").addEventListener("click", () => this.#camera.zoomBy(1.4));
    byId("zoom-out").addEventListener("click", () => this.#camera.zoomBy(1 / 1.4));
  }

  /**
   * A large tree opens folded, so that what shows can be read.
   * @param {Tree} tree
   * @param {Art} art
   */
  open(tree, art) {
    const isNew = tree !== this.#subject?.tree;
    this.#subject = { tree, art };
    if (isNew) {
      const all = hierarchy(0, (node) => tree.children[node]).descendants();
      const deep = all.filter(({ depth, children }) => children && depth >= OPEN_DEPTH);
      this.#folded = new Set(tree.inner < OPEN_LEAVES ? [] : deep.map(({ data }) => data));
    }
    this.#draw();
    if (isNew || this.#camera.isFitted) this.fit();
  }

  fit() {
    const all = [...this.#drawn.values()].map(({ bounds }) => bounds);
    this.#camera.fit({
      left: Math.min(...all.map(({ left }) => left)),
      right: Math.max(...all.map(({ right }) => right)),
      top: 0,
      bottom: Math.max(...all.map(({ bottom }) => bottom)),
    });
  }

  /**
   * @param {Frame} frame
   * @param {Route} route
   * @param {number | undefined} chosen
   */
  light(frame, route, chosen) {
    const { path, likeliest, reach } = route;
    this.#strip?.show(
      path.filter((node) => !this.#drawn.has(node)),
      chosen,
    );
    this.#subject?.art.update?.(frame);
    const [turns, forced] = [new Map(frame.why_not?.turns), new Map(frame.meddling.forced)];
    for (const [node, { button, ring, edge, litEdge }] of this.#drawn) {
      const onPath = path.includes(node);
      ring.classList.toggle("on-path", onPath);
      ring.classList.toggle("likeliest", node === likeliest && !onPath);
      button.classList.toggle("would-turn", turns.has(node));
      button.classList.toggle("forced", forced.has(node));
      litEdge?.classList.toggle("on-path", onPath);
      change(edge, "stroke-width", (1.25 + 4 * reach[node]).toFixed(1));
      change(button, "aria-pressed", `${node === chosen}`);
    }
    const end = this.#drawn.get(path.findLast((node) => this.#drawn.has(node)) ?? 0);
    if (end && this.#keepPath.checked) this.#camera.reveal(end.bounds);
  }

  #draw() {
    if (!this.#subject) return;
    const { tree, art } = this.#subject;
    const sizeOf = (/** @type {number} */ node) => (tree.isLeaf(node) ? art.leaf : art.question);
    const root = hierarchy(0, (node) => (this.#folded.has(node) ? [] : tree.children[node]));
    const layout = /** @type {typeof tidyTree<number>} */ (tidyTree)()
      .nodeSize([1, 1])
      .separation((a, b) => (sizeOf(a.data).width + sizeOf(b.data).width) / 2 + art.gap);
    const [edges, lights] = [svg("g", {}), svg("g", {})];
    this.#edges.replaceChildren(edges, lights);
    this.#nodes.replaceChildren();
    this.#drawn.clear();

    const tops = [0];
    root.each(({ data, depth }) => {
      const below = tops[depth] + sizeOf(data).height + art.drop;
      tops[depth + 1] = Math.max(tops[depth + 1] ?? 0, below);
    });

    layout(root).eachBefore(({ data: node, x, depth, parent }) => {
      const [size, y] = [sizeOf(node), tops[depth]];
      const transform = `translate(${x} ${y})`;
      const button = this.#nodeButton(tree, art, node);
      button.setAttribute("transform", transform);
      this.#nodes.append(button);
      if (!tree.isLeaf(node)) this.#nodes.append(this.#foldButton(tree, node, x, y + size.height));

      const ring = box(size, "ring", 1);
      ring.setAttribute("transform", transform);
      ring.setAttribute("data-node", `${node}`);
      lights.append(ring);
      const half = size.width / 2;
      const bounds = { left: x - half, right: x + half, top: y, bottom: y + size.height };
      /** @type {Drawn} */
      const drawn = { bounds, button, ring };
      if (parent) {
        const right = tree.children[parent.data][1] === node;
        const [fromX, bend] = [parent.x + (right ? 26 : -26), y - art.drop];
        const curve = `C${fromX} ${y - art.drop / 4} ${x} ${bend + art.drop / 4} ${x} ${y}`;
        const d = `M${fromX} ${tops[depth - 1] + art.question.height}V${bend}${curve}`;
        drawn.edge = edges.appendChild(svg("path", { class: right ? "edge right" : "edge", d }));
        drawn.litEdge = lights.appendChild(svg("path", { class: "lit-edge", d }));
      }
      this.#drawn.set(node, drawn);
    });
    const whole = hierarchy(0, (node) => tree.children[node]).descendants();
    const folds = whole.filter(({ data }) => this.#folded.has(data) && this.#drawn.has(data));
    const hidden = folds.flatMap((fold) =>
      fold
        .descendants()
        .slice(1)
        .map(({ data, depth }) => /** @type {[number, number]} */ ([data, depth - fold.depth - 1])),
    );
    this.#strip = new PathStrip(tree, art, hidden, (node) => this.#nodeButton(tree, art, node));
    this.#onRedraw();
  }

  /**
   * @param {Tree} tree
   * @param {Art} art
   * @param {number} node
   */
  #nodeButton(tree, art, node) {
    const button = svg("g", { class: "node", "data-node": node }, ...art.draw(node));
    makeButton(
      button,
      [tree.fullTitle(node), art.says(node)].filter(Boolean).join(": "),
      (event) => {
        const cell = /** @type {Element} */ (event.target).closest("[data-action]");
        this.#onChoose(node, cell ? Number(cell.getAttribute("data-action")) : undefined);
      },
    );
    return button;
  }

  /**
   * @param {Tree} tree
   * @param {number} node
   * @param {number} x
   * @param {number} y
   */
  #foldButton(tree, node, x, y) {
    const folded = this.#folded.has(node);
    const transform = `translate(${x} ${y + 11})`;
    const button = svg(
      "g",
      { class: "fold", transform, id: `fold-${node}` },
      svg("circle", { r: 8 }),
      svg("text", { y: 5 }, folded ? "+" : "−"),
    );
    const label = folded
      ? `Unfold the ${tree.leavesUnder(node).length} leaves under question ${node + 1}`
      : `Fold question ${node + 1}`;
    button.append(svg("title", {}, label));
    makeButton(button, label, () => {
      if (!this.#folded.delete(node)) this.#folded.add(node);
      this.#draw();
      if (this.#camera.isFitted) this.fit();
      byId(`fold-${node}`).focus({ preventScroll: true });
    });
    return button;
  }
}

/**
 * @param {SVGElement} element
 * @param {string} label
 * @param {(event: Event) => void} press
 */
function makeButton(element, label, press) {
  Object.assign(element, { role: "button", tabIndex: 0, ariaLabel: label });
  element.addEventListener("click", press);
  element.addEventListener("keydown", (event) => {
    const isSpace = event.key === " " && document.body.dataset.input === "keyboard";
    if (event.key === "Enter" || isSpace) press(event);
  });
}

/**
 * @param {Element | undefined} element
 * @param {string} attribute
 * @param {string} value
 */
function change(element, attribute, value) {
  if (element?.getAttribute(attribute) !== value) element?.setAttribute(attribute, value);
}
