// An arrangement fits a tree into its panel, in the fullest form whose text can still be read.

/** @import { NodeRenderer, Size } from "./node-shapes.js" */
/** @import { Tree } from "./tree.js" */

import { LEAST_TEXT } from "./node-shapes.js";
import { boundsOf, foldsByDepth, hiddenNodes, layOutTree } from "./tree-layout.js";

/** @typedef {Pick<NodeRenderer, "question" | "leaf" | "gap" | "drop" | "detail">} Form */

/**
 * The path that runs on beneath a fold has a strip of cards, in rows.
 * @typedef {object} Strip
 * @property {number} across
 * @property {number} rows
 * @property {number} width
 * @property {number} rowHeight
 */

/**
 * @typedef {object} Arrangement
 * @property {number} form This is a place in the list of forms.
 * @property {ReadonlySet<number>} folded
 * @property {Strip} strip
 * @property {number} scale
 * @property {number} area The tree covers this many pixels.
 */

export const PADDING = 8;
export const LARGEST_SCALE = 2;
/** At this scale, the least text in a node is 10 px. */
export const READABLE_SCALE = 10.05 / LEAST_TEXT;
/** Past this scale, larger text matters less than a well-filled panel. */
const AMPLE_SCALE = 1.1;
export const CARD_GAP = 20;
export const CARD_EDGE = 4;

/**
 * The tree is folded as little as it must be. Where nothing can be read, the least bad is taken.
 * @param {Tree} tree
 * @param {Form[]} forms
 * @param {Size} room
 * @param {ReadonlySet<number>} [folds] The user has chosen these.
 */
export function arrange(tree, forms, room, folds) {
  /** @type {Arrangement[]} */
  const unreadable = [];
  for (const folded of folds ? [folds] : foldsByDepth(tree)) {
    const longest = Math.max(0, ...hiddenNodes(tree, folded).map(([, place]) => place + 1));
    const all = forms.map((sizes, form) => {
      const { left, right, bottom } = boundsOf(layOutTree(tree, folded, sizes), folded);
      const size = { width: right - left, height: bottom };
      return { form, folded, ...fitWithStrip(size, stripsOf(sizes, longest), room) };
    });
    const [best] = all
      .filter(({ scale }) => scale >= READABLE_SCALE)
      .sort(
        (a, b) =>
          forms[b.form].detail - forms[a.form].detail ||
          Math.min(b.scale, AMPLE_SCALE) - Math.min(a.scale, AMPLE_SCALE) ||
          b.area - a.area,
      );
    if (best) return best;
    unreadable.push(...all);
  }
  return unreadable.sort((a, b) => b.scale - a.scale)[0];
}

/**
 * These are the ways to lay out a path of `longest` cards, the flattest first.
 * @param {Form} form
 * @param {number} longest
 * @returns {Strip[]}
 */
function stripsOf({ question, leaf }, longest) {
  if (!longest) return [{ across: 0, rows: 0, width: 0, rowHeight: 0 }];
  const rowHeight = Math.max(question.height, leaf.height) + 2 * CARD_EDGE;
  return Array.from({ length: longest }, (_, fewer) => {
    const across = longest - fewer;
    const last = fewer ? Math.max(question.width, leaf.width) : leaf.width;
    const width = (across - 1) * question.width + last + across * CARD_GAP + CARD_EDGE;
    return { across, rows: Math.ceil(longest / across), width, rowHeight };
  });
}

/**
 * A tree and its strip share one scale. The strip stays readable even where the tree is not.
 * @param {Size} size
 * @param {Strip[]} strips
 * @param {Size} room
 */
function fitWithStrip(size, strips, room) {
  const [width, height] = [room.width - 2 * PADDING, room.height - 2 * PADDING];
  const narrow = strips.filter((strip) => strip.width * READABLE_SCALE <= width);
  const fits = (narrow.length ? narrow : strips.slice(-1)).map((strip) => {
    const scale = Math.min(
      width / Math.max(size.width, strip.width),
      height / (size.height + strip.rows * strip.rowHeight),
      LARGEST_SCALE,
    );
    return { strip, scale, area: size.width * size.height * scale ** 2 };
  });
  return fits.sort((a, b) => b.scale - a.scale)[0];
}
