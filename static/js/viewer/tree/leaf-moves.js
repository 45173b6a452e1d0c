// A leaf that chooses names its move. Under a mask it also names the one that it falls back on.

/** @import { Frame } from "../../shared/messages.js" */
/** @import { Tree } from "./tree.js" */

import { optionWord, placesOf } from "../../shared/choices.js";
import { setText, svg } from "../../shared/dom.js";

export const MOST_CHOICES = 6;

/**
 * @typedef {object} MoveLine
 * @property {string} text
 * @property {number} choice
 * @property {boolean} isFallback
 */

export class LeafMoves {
  #tree;
  /** @type {Map<number, {line: MoveLine, element: Element}[]>} */
  #drawn = new Map();
  /** @type {number | undefined} The mask has overruled this leaf on the last frame. */
  #overruled;

  /** @param {Tree} tree */
  constructor(tree) {
    this.#tree = tree;
  }

  /**
   * A fallback that the leaf rates no higher than its worst is left unsaid until it is needed.
   * @param {number} leaf
   * @returns {MoveLine[]}
   */
  linesOf(leaf) {
    const { model } = this.#tree;
    const [values, ranking] = [this.#tree.valuesOf(leaf), this.#tree.rankingOf(leaf)];
    const lines = ranking.slice(0, MOST_CHOICES).flatMap(([best, ...rest], choice) => {
      const move = { text: model.actions[best].name, choice, isFallback: false };
      const isRated = values[rest[0]] > values[rest.at(-1) ?? 0];
      const text = isRated ? `else ${optionWord(model, rest[0])}` : "";
      return model.masked ? [move, { text, choice, isFallback: true }] : [move];
    });
    const more = ranking.length - MOST_CHOICES;
    return more > 0
      ? [...lines, { text: `and ${more} more`, choice: -1, isFallback: true }]
      : lines;
  }

  /**
   * @param {number} leaf
   * @param {number} top The first line stands at this height.
   * @param {number} pitch
   */
  draw(leaf, top, pitch, className = "rule") {
    const drawn = this.linesOf(leaf).map((line, row) => {
      const place = { class: line.isFallback ? "small-print" : className, y: top + pitch * row };
      return { line, element: svg("text", place, line.text) };
    });
    this.#drawn.set(leaf, drawn);
    return drawn.map(({ element }) => element);
  }

  /**
   * A move that the mask forbids is struck out, and the one that is taken stands below it.
   * @param {Frame} frame
   */
  update({ route, forbidden, choice }) {
    const { model } = this.#tree;
    for (const { line, element } of this.#drawn.get(this.#overruled ?? -1) ?? []) {
      element.classList.remove("forbidden", "instead");
      setText(element, line.text);
    }
    const [wanted, taken] = [placesOf(model, forbidden), placesOf(model, choice)];
    this.#overruled = wanted.length ? route?.path.at(-1) : undefined;
    for (const { line, element } of this.#drawn.get(this.#overruled ?? -1) ?? []) {
      if (wanted[line.choice] === taken[line.choice]) continue;
      element.classList.add(line.isFallback ? "instead" : "forbidden");
      if (line.isFallback) setText(element, `else ${optionWord(model, taken[line.choice])}`);
    }
  }
}
