// Next to its map, a question has its caption, and under that how well the caption holds.

/** @import { CaptionWords } from "../../shared/messages.js" */
/** @import { Size } from "./node-shapes.js" */

import { svg } from "../../shared/dom.js";
import { smallWidth, textWidth } from "./node-shapes.js";
import { wrapWords } from "./wrap-words.js";

const MARGIN = 6;
const LINE = 16;

export class CaptionBlock {
  /** @type {Size} The block holds the longest caption. Without captions it takes no room. */
  size = { width: 0, height: 0 };
  #lines;

  /**
   * @param {CaptionWords[]} captions
   * @param {number} room A line may be this wide.
   */
  constructor(captions, room) {
    /** @type {(words: string, role: string, widthOf: (line: string) => number) => {text: string, role: string, width: number}[]} */
    const wrapped = (words, role, widthOf) =>
      wrapWords(words, room, widthOf).map((text) => ({ text, role, width: widthOf(text) }));
    this.#lines = captions.map(({ title, figures }) =>
      figures
        ? [
            ...wrapped(title, "rule-caption", textWidth),
            ...wrapped(figures, "agreement", smallWidth),
          ]
        : wrapped(title, "no-caption", smallWidth),
    );
    if (!captions.length) return;
    this.size = {
      width: Math.max(...this.#lines.flat().map(({ width }) => width)) + 2 * MARGIN,
      height: LINE * Math.max(...this.#lines.map(({ length }) => length)) + MARGIN,
    };
  }

  /**
   * The caption is centred on the given point.
   * @param {number} node
   * @param {number} x
   * @param {number} y
   */
  draw(node, x, y) {
    const lines = this.#lines[node] ?? [];
    const first = y + 5 - (LINE * (lines.length - 1)) / 2;
    return lines.map(({ text, role }, row) =>
      svg("text", { class: role, x, y: first + LINE * row }, text),
    );
  }
}
