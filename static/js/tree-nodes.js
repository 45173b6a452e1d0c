// How one question or leaf is drawn. Each hangs from the middle of its top edge.

/** @import { Tree } from "./tree.js" */

import { svg } from "./dom.js";

export const QUESTION = { width: 116, height: 118 };
export const LEAF = { width: 54, height: 100 };

const HEADING = 24;
const INSET = 4;
const MOST_GLYPHS = 3;
const BARS = { top: 8, height: 30 };

/**
 * @param {Tree} tree
 * @param {number} node
 */
export function sizeOf(tree, node) {
  return tree.isLeaf(node) ? LEAF : QUESTION;
}

/**
 * @param {{width: number, height: number}} size
 * @param {string} className
 * @param {number} margin
 */
export function box({ width, height }, className, margin = 0) {
  return svg("rect", {
    class: className,
    x: -width / 2 - margin,
    y: -margin,
    width: width + 2 * margin,
    height: height + 2 * margin,
    rx: 7 + margin,
  });
}

/**
 * @param {Tree} tree
 * @param {number} node
 * @param {string} picture
 */
export function drawQuestion(tree, node, picture) {
  const width = QUESTION.width - 2 * INSET;
  const place = { x: -width / 2, y: HEADING, width, height: QUESTION.height - HEADING - INSET };
  const favours = tree.children[node].map((child, side) => {
    let glyphs = "";
    for (const action of tree.favoured(child)) {
      const { glyph } = tree.model.actions[action];
      if (glyphs.length + glyph.length > MOST_GLYPHS) break;
      glyphs += glyph;
    }
    const x = side ? width / 2 - 1 : 1 - width / 2;
    return svg("text", { class: `favours ${side ? "right" : "left"}`, x, y: 17 }, glyphs);
  });
  return [
    box(QUESTION, "box"),
    svg("text", { class: "number", y: 17 }, `${node + 1}`),
    ...favours,
    svg("rect", { class: "well", ...place }),
    svg("image", { href: picture, preserveAspectRatio: "none", ...place }),
  ];
}

/**
 * @param {Tree} tree
 * @param {number} leaf
 */
export function drawLeaf(tree, leaf) {
  const [logits, best] = [tree.logitsOf(leaf), tree.actionOf(leaf)];
  const lowest = Math.min(...logits);
  const pitch = (LEAF.width - 3 * INSET) / logits.length;
  const bars = logits.map((logit, action) => {
    const height = 1 + (BARS.height * (logit - lowest)) / (logits[best] - lowest || 1);
    return svg("rect", {
      class: action === best ? "bar best" : "bar",
      x: (action - logits.length / 2 + 0.1) * pitch,
      y: BARS.top + BARS.height - height,
      width: 0.8 * pitch,
      height,
    });
  });
  const { name, glyph } = tree.model.actions[best];
  const [first, ...rest] = name.split(/(?<=-)| (?=\+)/);
  const lines = [first, rest.join("").replace("+ fire", rest.length > 1 ? "+•" : "+ fire")];
  return [
    box(LEAF, "box"),
    ...bars,
    svg("text", { class: "glyph", y: 61 }, glyph),
    ...lines.map((line, row) => svg("text", { class: "name", y: 78 + 14 * row }, line)),
  ];
}
