// The nodes of all trees share these shapes. A node hangs from the middle of its top edge.

/** @import { Frame } from "../../shared/messages.js" */
/** @import { ViewerState } from "../state/viewer-state.js" */
/** @import { Tree } from "./tree.js" */

import { blankCanvas, svg } from "../../shared/dom.js";
import { wrapWords } from "./wrap-words.js";

/** @typedef {{width: number, height: number}} Size */

/**
 * A renderer draws the nodes of one tree, in one form.
 * @typedef {object} NodeRenderer
 * @property {Size} question
 * @property {Size} leaf
 * @property {number} detail Of two forms, the one with more detail says more.
 * @property {number} gap This much lies between neighbours.
 * @property {number} drop This much lies between a question and its children.
 * @property {(node: number) => Element[]} draw
 * @property {(node: number) => string} describe The words for a node may be empty.
 * @property {(frame: Frame, dragged?: ViewerState["draggedThreshold"]) => void} [update]
 */

/** No text in a node is smaller than this, and the styles agree. */
export const LEAST_TEXT = 13;
export const NAME_LINE = 16;
const MOST_NAME_LINES = 3;

/** @type {CanvasRenderingContext2D | undefined} */
let ruler;

/** @param {string} text */
export function textWidth(text, font = "600 14px") {
  ruler ??= blankCanvas(1, 1);
  ruler.font = `${font} system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

/** @param {string} text */
export const smallWidth = (text) => textWidth(text, `${LEAST_TEXT}px`);

/**
 * A name wraps, and is cut only if it is very long.
 * @param {string} name
 * @param {number} room
 */
export function nameLines(name, room) {
  const lines = wrapWords(name, room, textWidth);
  const rest = lines.splice(MOST_NAME_LINES - 1).join(" ");
  return [...lines, rest].filter(Boolean).map((line) => {
    const letters = [...line];
    while (textWidth(letters.join("")) > room) letters.splice(-2, 2, "…");
    return letters.join("");
  });
}

/**
 * @param {string[]} lines
 * @param {number} middle
 */
export function drawName(lines, middle) {
  const first = middle + 5 - (NAME_LINE * (lines.length - 1)) / 2;
  return lines.map((line, row) =>
    svg("text", { class: "caption", y: first + NAME_LINE * row }, `${line} `),
  );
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
