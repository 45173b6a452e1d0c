// In a tree on pixels, each question is a map over the scene.
// A linear leaf has a map for each action.

/** @import { CaptionWords, Frame } from "../../shared/messages.js" */
/** @import { Tree } from "./tree.js" */
/** @import { WeightMaps } from "./weight-maps.js" */

import { placesOf } from "../../shared/choices.js";
import { svg } from "../../shared/dom.js";
import { formatNumber } from "../../shared/format.js";
import { CaptionBlock } from "./caption-block.js";
import { LeafMoves, MOST_CHOICES } from "./leaf-moves.js";
import { box, CAPTION, caption, logitBars, textWidth } from "./node-shapes.js";
import { thumbnail } from "./thumbnails.js";

const HEADING = 22;
const INSET = 4;
const MOST_GLYPHS = 4;
const PLANE_LABEL = 14;
const LINE = 16;
const BARS = 24;

export class PixelNodes {
  question = { width: 150, height: 106 };
  leaf = { width: 66, height: 86 };
  gap = 7;
  drop = 28;
  #maps;
  #plane;
  #tree;
  #scene;
  #grid;
  #captions;
  #heading = HEADING;
  #footing = 0;
  /** @type {Map<string, Element>} */
  #cells = new Map();
  /** @type {Element[]} */
  #winners = [];
  /** @type {LeafMoves | undefined} */
  #moves;

  /**
   * @param {Tree} tree
   * @param {WeightMaps} maps
   * @param {HTMLCanvasElement} scene
   * @param {number} [plane] The user has chosen this plane for all maps.
   * @param {CaptionWords[]} [captions]
   */
  constructor(tree, maps, scene, plane, captions = []) {
    this.#maps = maps;
    this.#plane = plane;
    this.#tree = tree;
    this.#scene = scene;
    // Many leaves stand side by side, so they grow tall and not wide.
    const [actions, leaves] = [tree.model.actions.length, tree.inner + 1];
    const across = Math.max(2, Math.min(Math.ceil(Math.sqrt(actions)), Math.floor(32 / leaves)));
    const pitch = leaves > 4 ? 48 : 68;
    this.#grid = { across, pitch };
    const isNamed = tree.model.actions.some(({ name, glyph }) => name !== glyph);
    if (!isNamed) this.leaf = { width: 54, height: 58 };
    if (tree.model.images) this.question = { width: 116, height: 120 };
    const [rows, columns] = tree.model.summary.picture_size ?? [];
    if (rows && columns) {
      const shape = Math.min(Math.max(rows / columns, 0.4), 1.5);
      this.question = { width: 128, height: HEADING + INSET + Math.round(120 * shape) };
    }
    if (!tree.slopes && (tree.hasChoices || tree.model.masked)) this.#moves = new LeafMoves(tree);
    if (!tree.slopes && (this.#moves || tree.isContinuous)) {
      const texts = tree.leavesUnder(0).map((leaf) => this.#linesOf(leaf));
      const width = Math.max(80, ...texts.flat().map((line) => textWidth(line))) + 3 * INSET;
      this.leaf = { width, height: (this.#moves ? BARS : 0) + LINE * texts[0].length + 3 * INSET };
    }
    // Nodes differ in their plane, so each names its own where there are several.
    if (maps.pixels.planes.length > 1) this.#footing = PLANE_LABEL;
    this.question.height += this.#footing;
    if (tree.slopes) {
      const height = Math.ceil(actions / across) * pitch + 2 * INSET + this.#footing;
      this.leaf = { width: across * pitch + 2 * INSET, height };
    }
    this.#captions = new CaptionBlock(captions, this.question.width);
    this.question.width += this.#captions.extra.width;
    this.question.height += this.#captions.extra.height;
    const named = Object.keys(tree.names).map(Number);
    if (named.some((node) => tree.isLeaf(node))) this.leaf.height += CAPTION;
    if (named.every((node) => tree.isLeaf(node))) return;
    this.question.height += CAPTION - 4;
    this.#heading += CAPTION;
  }

  /** @param {number} node */
  draw(node) {
    if (!this.#tree.isLeaf(node)) return this.#drawQuestion(node);
    const { width, height } = this.leaf;
    const name = caption(this.#tree.name(node), width - 2 * INSET, height - 7);
    return [...(this.#tree.slopes ? this.#drawLinearLeaf(node) : this.#drawLeaf(node)), name];
  }

  /** @param {number} node */
  describe(node) {
    const tree = this.#tree;
    if (!tree.isLeaf(node)) return this.#captions.describe(node);
    if (!tree.slopes) return this.#linesOf(node).filter(Boolean).join(", ");
    return `a map for each ${tree.isContinuous ? "control" : "answer"}`;
  }

  /** @param {number} leaf */
  #linesOf(leaf) {
    const [tree, { actions, bounds }] = [this.#tree, this.#tree.model];
    if (this.#moves) return this.#moves.linesOf(leaf).map(({ text }) => text);
    if (!tree.isContinuous) return [actions[tree.actionOf(leaf)].name];
    return bounds.slice(0, MOST_CHOICES).map(([low, high], control) => {
      const value = Math.min(Math.max(tree.valuesOf(leaf)[control], low), high);
      return `${actions[control].name} ${formatNumber(value, (high - low) / 2)}`;
    });
  }

  /** @param {Frame} frame */
  update(frame) {
    this.#moves?.update(frame);
    const winners = placesOf(this.#tree.model, frame.action).flatMap(
      (place) => this.#cells.get(`${frame.route?.path.at(-1)} ${place}`) ?? [],
    );
    for (const cell of [...this.#winners, ...winners])
      cell.classList.toggle("winner", winners.includes(cell));
    this.#winners = winners;
  }

  /**
   * @param {number} node
   * @param {Float32Array} row
   */
  #picture(node, row) {
    const maps = this.#maps;
    return thumbnail(maps.pixels, this.#scene, maps.weights(row, maps.planeOf(node, this.#plane)));
  }

  /**
   * @param {number} node
   * @param {number} top The node's maps end at this height.
   */
  #planeLabel(node, top) {
    const words = this.#tree.model.tree?.planes[this.#maps.planeOf(node, this.#plane)];
    if (!words || !this.#footing) return [];
    return [svg("text", { class: "plane", y: top + PLANE_LABEL - 1 }, words.title)];
  }

  /** @param {number} leaf */
  #drawLinearLeaf(leaf) {
    const { across, pitch } = this.#grid;
    const place = { x: 1, y: 1, width: pitch - 2, height: pitch - 2 };
    const cells = this.#tree.model.actions.map(({ name, glyph }, action) => {
      // A control has no glyph that says what it is.
      const label = this.#tree.isContinuous ? name.slice(0, Math.floor(pitch / 8)) : glyph;
      const x = ((action % across) - across / 2) * pitch;
      const y = INSET + Math.floor(action / across) * pitch;
      const href = this.#picture(leaf, this.#tree.slopesOf(leaf, action) ?? new Float32Array());
      const cell = svg(
        "g",
        { class: "cell", transform: `translate(${x} ${y})`, "data-action": action },
        svg("rect", { class: "well", ...place }),
        svg("image", { href, preserveAspectRatio: "none", ...place }),
        svg("rect", { class: "frame", ...place }),
        svg("text", { x: 4, y: 15, class: this.#tree.isContinuous ? "word" : "" }, label),
      );
      this.#cells.set(`${leaf} ${action}`, cell);
      return cell;
    });
    const bottom = INSET + Math.ceil(cells.length / across) * pitch;
    return [box(this.leaf, "box"), ...cells, ...this.#planeLabel(leaf, bottom)];
  }

  /** @param {number} node */
  #drawQuestion(node) {
    const [tree, size] = [this.#tree, this.question];
    const width = size.width - this.#captions.extra.width - 2 * INSET;
    const top = this.#heading + this.#captions.extra.height;
    const place = {
      x: -width / 2,
      y: top,
      width,
      height: size.height - top - this.#footing - INSET,
    };
    const favours = tree.children[node].map((child, side) => {
      let glyphs = "";
      for (const action of tree.favoured(child)) {
        const { glyph } = tree.model.actions[action];
        if (glyphs.length + glyph.length > MOST_GLYPHS) break;
        glyphs += `${glyph}${tree.model.images ? " " : "\u2009"}`;
      }
      const x = side ? width / 2 - 1 : 1 - width / 2;
      return svg("text", { class: `favours ${side ? "right" : "left"}`, x, y: 17 }, glyphs.trim());
    });
    const href = this.#picture(node, tree.weightsOf(node));
    // Beside digits, a bare number would pass for one.
    const number = `${tree.model.images ? "Q" : ""}${node + 1}`;
    const map = svg(
      "g",
      { transform: `translate(${-this.#captions.extra.shift} 0)` },
      svg("text", { class: "number", y: 17 }, number),
      ...favours,
      caption(tree.name(node), width, HEADING + 11),
      svg("rect", { class: "well", ...place }),
      svg("image", { href, preserveAspectRatio: "none", ...place }),
      ...this.#planeLabel(node, place.y + place.height),
    );
    return [box(size, "box"), map, ...this.#captions.draw(node, this.#heading, size)];
  }

  /** @param {number} leaf */
  #drawLeaf(leaf) {
    const tree = this.#tree;
    if (tree.isContinuous) {
      const line = (/** @type {string} */ text, /** @type {number} */ row) =>
        svg("text", { class: "name", y: LINE * (row + 1) + 2 }, text);
      return [box(this.leaf, "box"), ...this.#linesOf(leaf).map(line)];
    }
    const bars = logitBars(tree, leaf, { width: this.leaf.width - 3 * INSET, height: 18 });
    if (this.#moves)
      return [box(this.leaf, "box"), ...bars, ...this.#moves.draw(leaf, BARS + 18, LINE, "name")];
    const { name, glyph } = tree.model.actions[tree.actionOf(leaf)];
    const [first, ...rest] = (name === glyph ? "" : name).split(/(?<=-)| (?=\+)/);
    const lines = [first, rest.join("").replace("+ fire", rest.length > 1 ? "+•" : "+ fire")];
    return [
      box(this.leaf, "box"),
      ...bars,
      svg("text", { class: "glyph", y: 47 }, glyph),
      ...lines.map((line, row) => svg("text", { class: "name", y: 64 + 14 * row }, line)),
    ];
  }
}
