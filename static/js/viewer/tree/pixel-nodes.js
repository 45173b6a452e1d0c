// In a tree on pixels, each question is a map over the scene.
// A linear leaf has a map for each action.

/** @import { CaptionWords, Frame } from "../../shared/messages.js" */
/** @import { Size } from "./node-shapes.js" */
/** @import { PixelForm } from "./pixel-forms.js" */
/** @import { Tree } from "./tree.js" */
/** @import { WeightMaps } from "./weight-maps.js" */

import { placesOf } from "../../shared/choices.js";
import { svg } from "../../shared/dom.js";
import { formatNumber } from "../../shared/format.js";
import { CaptionBlock } from "./caption-block.js";
import { LeafMoves, MOST_CHOICES } from "./leaf-moves.js";
import {
  box,
  drawName,
  logitBars,
  NAME_LINE,
  nameLines,
  smallWidth,
  textWidth,
} from "./node-shapes.js";
import { CRAMPED_MAP, leafGrid, mapSize } from "./pixel-forms.js";
import { thumbnail } from "./thumbnails.js";

const HEADING = 19;
const INSET = 4;
const PLANE_LABEL = 14;
const LINE = 16;
const BARS = 24;

/**
 * @typedef {object} MapSources
 * @property {WeightMaps} maps
 * @property {HTMLCanvasElement} [scene]
 * @property {number} [plane] The user has chosen this plane for all maps.
 * @property {CaptionWords[]} captions
 */

export class PixelNodes {
  gap = 6;
  drop = 22;
  #tree;
  #sources;
  #form;
  #grid;
  #captions;
  /** @type {Size} */
  #map;
  /** @type {Size} A question's map stands in this part, with its heading and its plane's name. */
  #column;
  /** @type {string[][]} */
  #names;
  /** Nodes differ in their plane, so each names its own where there are several. */
  #footing;
  /** @type {Map<string, Element>} */
  #cells = new Map();
  /** @type {Element[]} */
  #winners = [];
  /** @type {LeafMoves | undefined} */
  #moves;

  /**
   * @param {Tree} tree
   * @param {MapSources} sources
   * @param {PixelForm} form
   */
  constructor(tree, sources, form) {
    const { mapWidth, room } = form;
    this.#tree = tree;
    this.#sources = sources;
    this.#form = form;
    const captions = form.captions === "none" ? [] : sources.captions;
    this.#captions = new CaptionBlock(captions, room);
    const nodes = Array.from({ length: 2 * tree.inner + 1 }, (_, node) => node);
    const hasPlanes = form.namesPlanes && sources.maps.pixels.planes.length > 1;
    this.#footing = hasPlanes ? PLANE_LABEL : 0;
    // Captions matter most, and then the names of planes.
    this.detail = 4 * +(captions.length > 0) + 2 * +hasPlanes + +(mapWidth > CRAMPED_MAP);
    if (!tree.slopes && (tree.hasChoices || tree.model.masked)) this.#moves = new LeafMoves(tree);

    this.#map = mapSize(tree.model, form);
    const planeTitles = hasPlanes ? nodes.map((node) => this.#planeTitle(node)) : [];
    const planeWidth = Math.max(0, ...[...new Set(planeTitles)].map(smallWidth));
    this.#column = {
      width: Math.max(mapWidth, planeWidth) + 2 * INSET,
      height: HEADING + this.#map.height + this.#footing + INSET,
    };

    this.#grid = leafGrid(tree.model, form);
    const leaf = this.#leafSize();
    leaf.width = Math.max(leaf.width, tree.slopes ? planeWidth + 2 * INSET : 0);

    const [block, column] = [this.#captions.size, this.#column];
    const question =
      form.captions === "beside"
        ? { width: column.width + block.width, height: Math.max(column.height, block.height) }
        : { width: Math.max(column.width, block.width), height: column.height + block.height };
    const nameRooms = [
      Math.max(room, question.width - 2 * INSET),
      Math.max(80, leaf.width - 2 * INSET),
    ];
    this.#names = nodes.map((node) => nameLines(tree.name(node), nameRooms[+tree.isLeaf(node)]));
    this.question = withNames(question, this.#names.slice(0, tree.inner));
    this.leaf = withNames(leaf, this.#names.slice(tree.inner));
  }

  /** @returns {Size} */
  #leafSize() {
    const [tree, { across, pitch }] = [this.#tree, this.#grid];
    if (tree.slopes) {
      const height = Math.ceil(tree.model.actions.length / across) * pitch + this.#footing;
      return { width: across * pitch + 2 * INSET, height: height + 2 * INSET };
    }
    const isListed = Boolean(this.#moves) || tree.isContinuous;
    const texts = tree
      .leavesUnder(0)
      .map((own) => (isListed ? this.#linesOf(own) : this.#moveName(own)));
    const lines = Math.max(...texts.map(({ length }) => length));
    const width = Math.max(
      isListed ? 80 : 36,
      ...texts.flat().map(isListed ? (line) => textWidth(line) : smallWidth),
    );
    const art = tree.isContinuous ? 0 : this.#moves ? BARS : BARS + 17;
    return { width: width + 3 * INSET, height: art + LINE * lines + 3 * INSET };
  }

  /** @param {number} node */
  draw(node) {
    if (!this.#tree.isLeaf(node)) return this.#drawQuestion(node);
    const { height, named } = this.leaf;
    const name = drawName(this.#names[node], height - named / 2 - 2);
    return [...(this.#tree.slopes ? this.#drawLinearLeaf(node) : this.#drawLeaf(node)), ...name];
  }

  /** @param {number} node */
  describe(node) {
    const [tree, caption] = [this.#tree, this.#sources.captions[node]];
    if (!tree.isLeaf(node)) return caption ? `${caption.title} ${caption.figures}`.trim() : "";
    if (!tree.slopes) return this.#linesOf(node).filter(Boolean).join(", ");
    return `a map for each ${tree.isContinuous ? "control" : "answer"}`;
  }

  /**
   * A move's name has up to two short lines, and none if its glyph says it all.
   * @param {number} leaf
   */
  #moveName(leaf) {
    const { name, glyph } = this.#tree.model.actions[this.#tree.actionOf(leaf)];
    const [first, ...rest] = (name === glyph ? "" : name).split(/(?<=-)| (?=\+)/);
    const second = rest.join("").replace("+ fire", rest.length > 1 ? "+•" : "+ fire");
    return [first, second].filter(Boolean);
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
    const { maps, scene, plane } = this.#sources;
    return thumbnail(maps.pixels, scene, maps.weights(row, maps.planeOf(node, plane)));
  }

  /** @param {number} node */
  #planeTitle(node) {
    const { maps, plane } = this.#sources;
    return this.#tree.model.tree?.planes[maps.planeOf(node, plane)]?.title ?? "";
  }

  /**
   * @param {number} node
   * @param {number} top The node's maps end at this height.
   */
  #planeLabel(node, top) {
    if (!this.#footing) return [];
    return [svg("text", { class: "plane", y: top + PLANE_LABEL - 1 }, this.#planeTitle(node))];
  }

  /** @param {number} leaf */
  #drawLinearLeaf(leaf) {
    const { across, pitch } = this.#grid;
    const place = { x: 1, y: 1, width: pitch - 2, height: pitch - 2 };
    const cells = this.#tree.model.actions.map(({ name, glyph }, action) => {
      // A control has no glyph that says what it is.
      const label = this.#tree.isContinuous ? name.slice(0, Math.floor(pitch / 10)) : glyph;
      const x = ((action % across) - across / 2) * pitch;
      const y = INSET + Math.floor(action / across) * pitch;
      const href = this.#picture(leaf, this.#tree.slopesOf(leaf, action) ?? new Float32Array());
      const cell = svg(
        "g",
        { class: "cell", transform: `translate(${x} ${y})`, "data-action": action },
        svg("rect", { class: "well", ...place }),
        svg("image", { href, preserveAspectRatio: "none", ...place }),
        svg("rect", { class: "frame", ...place }),
        svg("text", { x: 3, y: 13 }, label),
      );
      this.#cells.set(`${leaf} ${action}`, cell);
      return cell;
    });
    const bottom = INSET + Math.ceil(cells.length / across) * pitch;
    return [box(this.leaf, "box"), ...cells, ...this.#planeLabel(leaf, bottom)];
  }

  /** @param {number} node */
  #drawQuestion(node) {
    const [tree, size, block, column] = [
      this.#tree,
      this.question,
      this.#captions.size,
      this.#column,
    ];
    const place = { x: -this.#map.width / 2, y: HEADING, ...this.#map };
    // Beside digits, a bare number would pass for one.
    const number = `${tree.model.images ? "Q" : ""}${node + 1}`;
    const edge = column.width / 2 - INSET;
    const favours = tree.children[node].map((child, side) => {
      const glyphs = tree.favoured(child).map((action) => tree.model.actions[action].glyph);
      const text = () => glyphs.join(tree.model.images ? " " : "\u2009");
      while (glyphs.length && textWidth(text()) > edge - textWidth(number) / 2 - 3) glyphs.pop();
      const x = side ? edge : -edge;
      return svg("text", { class: `favours ${side ? "right" : "left"}`, x, y: 15 }, text());
    });
    const middle = (size.named + size.height) / 2;
    const [mapX, mapY, blockX, blockY] =
      this.#form.captions === "beside"
        ? [-block.width / 2, middle - column.height / 2, column.width / 2 - 2, middle]
        : [0, size.named + block.height, 0, size.named + block.height / 2 + 1];
    const href = this.#picture(node, tree.weightsOf(node));
    const map = svg(
      "g",
      { transform: `translate(${mapX} ${mapY})` },
      svg("text", { class: "number", y: 15 }, number),
      ...favours,
      svg("rect", { class: "well", ...place }),
      svg("image", { href, preserveAspectRatio: "none", ...place }),
      ...this.#planeLabel(node, place.y + place.height),
    );
    const name = drawName(this.#names[node], size.named / 2 + 3);
    return [box(size, "box"), ...name, map, ...this.#captions.draw(node, blockX, blockY)];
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
    const line = (/** @type {string} */ text, /** @type {number} */ row) =>
      svg("text", { class: "name", y: 62 + (LINE - 1) * row }, text);
    return [
      box(this.leaf, "box"),
      ...bars,
      svg("text", { class: "glyph", y: 46 }, tree.model.actions[tree.actionOf(leaf)].glyph),
      ...this.#moveName(leaf).map(line),
    ];
  }
}

/**
 * All nodes of a kind have room for the longest of their names.
 * @param {Size} size
 * @param {string[][]} names
 */
function withNames({ width, height }, names) {
  const named = NAME_LINE * Math.max(0, ...names.map(({ length }) => length));
  const widths = names.flat().map((line) => textWidth(line) + 2 * INSET);
  return { width: Math.max(width, ...widths), height: height + named, named };
}
