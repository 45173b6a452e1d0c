// The layout says where each node of a tree stands, and which nodes its folds hide.

/** @import { NodeRenderer, Size } from "./node-shapes.js" */
/** @import { Bounds } from "./pan-zoom.js" */
/** @import { Tree } from "./tree.js" */

import { hierarchy, tree as tidyTree } from "../../../vendor/d3.js";

/**
 * @typedef {object} PlacedNode
 * @property {number} node
 * @property {number} x A node hangs from the middle of its top edge.
 * @property {number} y
 * @property {Size} size
 * @property {{path: string, isRight: boolean}} [edge] The edge comes from its parent.
 */

const EDGE_OFFSET = 26;
/** The button that unfolds a question hangs this far below it. */
const FOLD_ROOM = 20;
/** No panel holds more nodes than this at a readable size. */
const MOST_OPEN_NODES = 127;

/** @param {Tree} tree */
const allNodes = (tree) => hierarchy(0, (node) => tree.children[node]).descendants();

/**
 * These are the ways to fold a tree at one depth, from no fold at all to a fold at its root.
 * @param {Tree} tree
 */
export function foldsByDepth(tree) {
  const nodes = allNodes(tree);
  const depths = [...new Set(nodes.map(({ depth }) => depth))].reverse();
  return depths
    .filter((last) => nodes.filter(({ depth }) => depth <= last).length <= MOST_OPEN_NODES)
    .map((last) => nodes.filter(({ depth, children }) => children && depth >= last))
    .map((deep) => new Set(deep.map(({ data }) => data)));
}

/**
 * @param {PlacedNode[]} placed
 * @param {ReadonlySet<number>} folded
 * @returns {Bounds}
 */
export function boundsOf(placed, folded) {
  const bottoms = placed.map(
    ({ node, y, size }) => y + size.height + FOLD_ROOM * +folded.has(node),
  );
  return {
    left: Math.min(...placed.map(({ x, size }) => x - size.width / 2)),
    right: Math.max(...placed.map(({ x, size }) => x + size.width / 2)),
    top: Math.min(...placed.map(({ y }) => y)),
    bottom: Math.max(...bottoms),
  };
}

/**
 * The result holds the visible nodes, each before its children.
 * @param {Tree} tree
 * @param {ReadonlySet<number>} folded
 * @param {Pick<NodeRenderer, "question" | "leaf" | "gap" | "drop">} sizes
 */
export function layOutTree(tree, folded, { question, leaf, gap, drop }) {
  const sizeOf = (/** @type {number} */ node) => (tree.isLeaf(node) ? leaf : question);
  const root = hierarchy(0, (node) => (folded.has(node) ? [] : tree.children[node]));
  const layout = /** @type {typeof tidyTree<number>} */ (tidyTree)()
    .nodeSize([1, 1])
    .separation((a, b) => (sizeOf(a.data).width + sizeOf(b.data).width) / 2 + gap);
  const tops = [0];
  root.each(({ data, depth }) => {
    tops[depth + 1] = Math.max(tops[depth + 1] ?? 0, tops[depth] + sizeOf(data).height + drop);
  });

  /** @type {PlacedNode[]} */
  const placed = [];
  layout(root).eachBefore(({ data: node, x, depth, parent }) => {
    const y = tops[depth];
    let edge;
    if (parent) {
      const isRight = tree.children[parent.data][1] === node;
      const [fromX, bend] = [parent.x + (isRight ? EDGE_OFFSET : -EDGE_OFFSET), y - drop];
      const curve = `C${fromX} ${y - drop / 4} ${x} ${bend + drop / 4} ${x} ${y}`;
      edge = { path: `M${fromX} ${tops[depth - 1] + question.height}V${bend}${curve}`, isRight };
    }
    placed.push({ node, x, y, size: sizeOf(node), edge });
  });
  return placed;
}

/**
 * Each hidden node comes with its place beneath the uppermost fold, which is 0 for a child.
 * @param {Tree} tree
 * @param {ReadonlySet<number>} folded
 * @returns {[node: number, place: number][]}
 */
export function hiddenNodes(tree, folded) {
  const uppermost = allNodes(tree).filter(
    (each) => each.ancestors().findLast(({ data }) => folded.has(data)) === each,
  );
  return uppermost.flatMap((fold) =>
    fold
      .descendants()
      .slice(1)
      .map(({ data, depth }) => /** @type {[number, number]} */ ([data, depth - fold.depth - 1])),
  );
}
