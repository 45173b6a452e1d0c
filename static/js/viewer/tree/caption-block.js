// Next to its map, a question has its caption, and under that how well the caption holds.

/** @import { CaptionWords } from "../../shared/messages.js" */

import { svg } from "../../shared/dom.js";
import { textWidth } from "./node-shapes.js";
import { wrapWords } from "./wrap-words.js";

const MARGIN = 7;
const MOST_LEAVES_BESIDE = 8;
const BESIDE = { width: 268, size: 16, line: 19, lines: 5 };
const ABOVE = { width: 236, size: 14, line: 16, lines: 4 };
const PHONE_WIDTH = 700;

export class CaptionBlock {
  /** The block makes each question this much larger, and moves its map to the left by `shift`. */
  extra = { width: 0, height: 0, shift: 0 };
  #captions;
  #lines;
  #style;

  /**
   * A small tree on a wide screen has width to spare, so its captions stand beside the maps.
   * @param {CaptionWords[]} captions
   * @param {number} mapWidth
   */
  constructor(captions, mapWidth) {
    const isBeside = captions.length < MOST_LEAVES_BESIDE && innerWidth > PHONE_WIDTH;
    const isShort = captions.every(({ title }) => textWidth(title, ABOVE.size) < 1.5 * mapWidth);
    this.#style = isBeside ? BESIDE : { ...ABOVE, width: isShort ? mapWidth : ABOVE.width };
    const { width, size, line, lines } = this.#style;
    this.#captions = captions;
    this.#lines = captions.map(({ title }) => {
      const all = wrapWords(title, width - 2 * MARGIN, (text) => textWidth(text, size));
      return all.length > lines ? [...all.slice(0, lines - 1), `${all[lines - 1]}…`] : all;
    });
    if (!captions.length) return;
    const rows = Math.max(...captions.map((_, node) => this.#rows(node)));
    this.extra = isBeside
      ? { width, height: 0, shift: width / 2 }
      : { width: width - mapWidth, height: line * rows + 5, shift: 0 };
  }

  /**
   * @param {number} node
   * @param {number} top The room above the map begins at this height.
   * @param {{width: number, height: number}} question
   */
  draw(node, top, question) {
    const caption = this.#captions[node];
    if (!caption) return [];
    const [{ height, shift }, { size, line }] = [this.extra, this.#style];
    const x = shift && question.width / 2 - shift - 2;
    const middle = shift ? question.height / 2 : top + height / 2 - 2;
    const first = middle - (line * this.#rows(node)) / 2 + size - 1;
    const style = { class: caption.figures ? "rule-caption" : "no-caption", "font-size": size, x };
    const lines = this.#lines[node];
    const figures = { class: "agreement", "font-size": size - 3, x };
    return [
      ...lines.map((text, row) => svg("text", { ...style, y: first + line * row }, text)),
      svg("text", { ...figures, y: first + line * lines.length }, caption.figures),
    ];
  }

  /** @param {number} node */
  describe(node) {
    const caption = this.#captions[node];
    return caption ? `${caption.title} ${caption.figures}`.trim() : "";
  }

  /** @param {number} node */
  #rows(node) {
    return this.#lines[node].length + Number(Boolean(this.#captions[node].figures));
  }
}
