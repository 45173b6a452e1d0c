// The nodes of a tree on pixels: each question is a map over the scene.

/** @import { Tree } from "./tree.js" */
/** @import { TreeMaps } from "./tree-maps.js" */

import { svg } from "./dom.js";
import { thumbnail } from "./maps.js";
import { box, logitBars } from "./tree-nodes.js";

const HEADING = 24;
const INSET = 4;
const MOST_GLYPHS = 4;

export class PixelArt {
  question = { width: 116, height: 120 };
  leaf = { width: 54, height: 100 };
  gap = 7;
  drop = 40;
  plane = 0;
  #tree;
  #scene;

  /**
   * @param {Tree} tree
   * @param {TreeMaps} maps
   * @param {HTMLCanvasElement} scene
   */
  constructor(tree, maps, scene) {
    this.maps = maps;
    this.#tree = tree;
    this.#scene = scene;
  }

  /** @param {number} node */
  draw(node) {
    return this.#tree.isLeaf(node) ? this.#drawLeaf(node) : this.#drawQuestion(node);
  }

  /** @param {number} node */
  says(node) {
    const tree = this.#tree;
    return tree.isLeaf(node) ? tree.model.actions[tree.actionOf(node)].name : "";
  }

  /** @param {number} node */
  #drawQuestion(node) {
    const [tree, size] = [this.#tree, this.question];
    const width = size.width - 2 * INSET;
    const place = { x: -width / 2, y: HEADING, width, height: size.height - HEADING - INSET };
    const favours = tree.children[node].map((child, side) => {
      let glyphs = "";
      for (const action of tree.favoured(child)) {
        const { glyph } = tree.model.actions[action];
        if (glyphs.length + glyph.length > MOST_GLYPHS) break;
        glyphs += `${glyph}\u2009`;
      }
      const x = side ? width / 2 - 1 : 1 - width / 2;
      return svg("text", { class: `favours ${side ? "right" : "left"}`, x, y: 17 }, glyphs.trim());
    });
    const href = thumbnail(this.maps.pixels, this.#scene, this.maps.weights(node, this.plane));
    return [
      box(size, "box"),
      svg("text", { class: "number", y: 17 }, `${node + 1}`),
      ...favours,
      svg("rect", { class: "well", ...place }),
      svg("image", { href, preserveAspectRatio: "none", ...place }),
    ];
  }

  /** @param {number} leaf */
  #drawLeaf(leaf) {
    const tree = this.#tree;
    const { name, glyph } = tree.model.actions[tree.actionOf(leaf)];
    const [first, ...rest] = name.split(/(?<=-)| (?=\+)/);
    const lines = [first, rest.join("").replace("+ fire", rest.length > 1 ? "+•" : "+ fire")];
    return [
      box(this.leaf, "box"),
      ...logitBars(tree, leaf, { width: this.leaf.width - 3 * INSET, height: 30 }),
      svg("text", { class: "glyph", y: 61 }, glyph),
      ...lines.map((line, row) => svg("text", { class: "name", y: 78 + 14 * row }, line)),
    ];
  }
}
