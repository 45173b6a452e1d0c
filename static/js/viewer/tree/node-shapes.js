// The nodes of all trees share these shapes. A node hangs from the middle of its top edge.

/** @import { Frame } from "../../shared/messages.js" */
/** @import { ViewerState } from "../state/viewer-state.js" */
/** @import { Tree } from "./tree.js" */

import { blankCanvas, svg } from "../../shared/dom.js";

/** @typedef {{width: number, height: number}} Size */

/**
 * A renderer draws the nodes of one tree.
 * @typedef {object} NodeRenderer
 * @property {Size} question
 * @property {Size} leaf
 * @property {number} gap This much lies between neighbours.
 * @property {number} drop This much lies between a question and its children.
 * @property {(node: number) => Element[]} draw
 * @property {(node: number) => string} describe The words for a node may be empty.
 * @property {(frame: Frame, dragged?: ViewerState["draggedThreshold"]) => void} [update]
 */

/** In a tree with names, each node is this much taller. */
export const CAPTION = 18;
export const CAPTION_SIZE = 15;

const ruler = blankCanvas(1, 1);

/** @param {string} text */
export function textWidth(text, size = 14) {
  ruler.font = `600 ${size}px system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

/**
 * A name that is too long for its line is squeezed a little, and then cut.
 * @param {string} name
 * @param {number} room
 * @param {number} y
 */
export function caption(name, room, y) {
  const letters = [...name];
  while (textWidth(letters.join(""), CAPTION_SIZE) > 1.4 * room) letters.splice(-2, 2, "…");
  const text = letters.join("");
  const squeeze = {
    textLength: Math.min(room, textWidth(text, CAPTION_SIZE)),
    lengthAdjust: "spacingAndGlyphs",
  };
  return svg("text", { class: "caption", y, ...squeeze }, text);
}

/**
 * @param {Size} size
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
 * The bars show a leaf's logits, and begin 8 below its top.
 * @param {Tree} tree
 * @param {number} leaf
 * @param {Size} room
 */
export function logitBars(tree, leaf, room) {
  const [logits, ranking] = [tree.valuesOf(leaf), tree.rankingOf(leaf)];
  // An empty place parts the options of one choice from those of the next.
  const places = logits.length + ranking.length - 1;
  const pitch = room.width / places;
  return logits.map((logit, action) => {
    const choice = ranking.findIndex((options) => options.includes(action));
    const [best, lowest] = [ranking[choice][0], logits[ranking[choice].at(-1) ?? 0]];
    const height = 1 + (room.height * (logit - lowest)) / (logits[best] - lowest || 1);
    return svg("rect", {
      class: action === best ? "bar best" : "bar",
      x: (action + choice - places / 2 + 0.1) * pitch,
      y: 8 + room.height - height,
      width: 0.8 * pitch,
      height,
    });
  });
}
