// In a tree on named features, each question is a rule, with its live value against the threshold.

/** @import { Frame, Question, Rules } from "../../shared/messages.js" */
/** @import { ViewerState } from "../state/viewer-state.js" */
/** @import { Size } from "./node-shapes.js" */
/** @import { Tree } from "./tree.js" */

import { actionColour } from "../../shared/colours.js";
import { setText, svg } from "../../shared/dom.js";
import { formatNumber } from "../../shared/format.js";
import { LeafMoves } from "./leaf-moves.js";
import {
  box,
  drawName,
  logitBars,
  NAME_LINE,
  nameLines,
  smallWidth,
  textWidth,
} from "./node-shapes.js";
import { wrapFormula } from "./wrap-formula.js";
import { wrapWords } from "./wrap-words.js";

const LINE = 17;
const PADDING = 8;
const GAUGE = 31;
const BADGE = 14;
const BARS = 24;
const GLYPH = 24;
const LONGEST_READING = 14;
const NARROWEST = 130;
/** A rule may take about this much text, on however many lines. */
const LONGEST_RULE = 1100;
const MOST_CONTROLS = 6;

/**
 * A form has lines of a certain width. A brief one lets a name or plain words stand for a rule.
 * @typedef {{room: number, isBrief: boolean}} RuleForm
 */

/** @type {RuleForm[]} */
export const RULE_FORMS = [560, 440, 360, 280, 210, 160].flatMap((room) =>
  [false, true].map((isBrief) => ({ room, isBrief })),
);

export class RuleNodes {
  gap = 12;
  drop = 26;
  #tree;
  #rules;
  /** @type {string[][]} */
  #lines;
  /** @type {string[][]} */
  #names;
  /** @type {string[][]} A question in plain words may have more below them. */
  #smallPrint;
  /** @type {Map<number, {needle: Element, value: Element, moveLimit: (x: number) => void}>} */
  #gauges = new Map();
  /** Only leaves of several choices, or under a mask, need more than a name. */
  #moves;

  /**
   * @param {Tree} tree
   * @param {Rules} rules
   * @param {RuleForm} form
   */
  constructor(tree, rules, { room, isBrief }) {
    this.#tree = tree;
    this.#rules = rules;
    this.detail = isBrief ? 0 : 1;
    const questions = rules.questions.map(({ rule, plain }, node) => {
      if (isBrief && tree.name(node)) return [];
      if (plain) return wrapWords(plain, room, textWidth);
      return tree.quantityAsked(node) ? wrappedTest(rule, room) : wrapped(rule, room);
    });
    const isElaborate = !tree.slopes && (tree.hasChoices || tree.model.masked);
    const moves = isElaborate ? new LeafMoves(tree) : undefined;
    this.#moves = moves;
    this.#smallPrint = rules.questions.map((own) => (isBrief ? [] : smallPrint(own, room)));
    // Leaves stand side by side, so they have less room than questions.
    const leafRoom = Math.max(NARROWEST, 0.6 * room);
    const leaves = rules.leaves.map(
      (lines, leaf) =>
        moves?.linesOf(tree.inner + leaf).map(({ text }) => text) ??
        lines
          .slice(0, MOST_CONTROLS)
          .flatMap((line) =>
            lines.length > 1 ? wrapped(line, Math.min(room, 360), 1) : wrapped(line, leafRoom),
          ),
    );
    this.#lines = [...questions, ...leaves];
    this.#names = this.#lines.map((_, node) =>
      nameLines(tree.name(node), tree.isLeaf(node) ? leafRoom : room),
    );
    const sizes = this.#lines.map((_, node) => this.#textSize(node));
    this.question = sizeFor(sizes.slice(0, tree.inner), NARROWEST, GAUGE);
    const art = tree.isContinuous || tree.slopes ? 0 : BARS;
    this.leaf = sizeFor(sizes.slice(tree.inner), tree.model.masked ? 110 : 64, art);
  }

  /** @param {number} node */
  #textSize(node) {
    const [names, small] = [this.#names[node], this.#smallPrint[node] ?? []];
    // A question's number stands beside its first line.
    const badge = this.#tree.isLeaf(node) ? 0 : 2 * (BADGE + (node > 8 ? 6 : 0));
    const bold = [...names, ...this.#lines[node]].map((line) => textWidth(line));
    return {
      width: Math.max((bold[0] ?? 0) + badge, ...bold, ...small.map(smallWidth)),
      height: NAME_LINE * names.length + LINE * (this.#lines[node].length + small.length),
    };
  }

  /** @param {number} node */
  draw(node) {
    if (!this.#tree.isLeaf(node)) return this.#drawQuestion(node);
    // The number stands above the box, on the side from which no edge comes in.
    const side = this.#tree.children.some((pair) => pair[1] === node) ? 1 : -1;
    const place = { class: "leaf-number faint", x: side * (this.leaf.width / 2 - 14), y: -4 };
    return [...this.#drawLeaf(node), svg("text", place, `${node - this.#tree.inner + 1}`)];
  }

  /** @param {number} node */
  #drawLeaf(node) {
    const tree = this.#tree;
    const { width, height } = this.leaf;
    if (tree.isContinuous || tree.slopes)
      return [box(this.leaf, "box"), ...this.#text(node, height / 2)];
    const [action, { actions }] = [tree.actionOf(node), tree.model];
    const glyph = tree.hasChoices ? 0 : Math.max(GLYPH, 1.5 * textWidth(actions[action].glyph) + 6);
    const span = Math.min(width - 2 * PADDING - glyph, 14 * actions.length);
    const bars = svg(
      "g",
      { transform: `translate(${-glyph / 2})` },
      ...logitBars(tree, node, { width: span, height: 18 }),
    );
    const colour = `--action: rgb(${actionColour(action, actions.length)})`;
    const sign = svg("text", { class: "glyph", x: span / 2 + 3, y: 25 }, actions[action].glyph);
    const names = this.#names[node];
    const words = this.#moves
      ? [
          ...this.#moves.draw(node, BARS + 20, LINE),
          ...drawName(names, height - 6 - (NAME_LINE * names.length) / 2),
        ]
      : this.#text(node, (BARS + height) / 2);
    return [
      box(this.leaf, "box"),
      glyph ? svg("g", { style: colour }, bars, sign) : bars,
      ...words,
    ];
  }

  /** @param {number} node */
  describe(node) {
    const { questions, leaves } = this.#rules;
    if (node >= questions.length) return leaves[node - questions.length].join("\n");
    return questions[node].plain || questions[node].rule;
  }

  /** The gauge's needle and its threshold's handle go this far to each side. */
  get #reach() {
    return this.question.width / 2 - PADDING - 33;
  }

  /**
   * A gauge is centred on its threshold, or on where that was when a drag began.
   * @param {Frame} frame
   * @param {ViewerState["draggedThreshold"]} [dragged]
   */
  update(frame, dragged) {
    const { state } = frame;
    this.#moves?.update(frame);
    for (const [node, { needle, value, moveLimit }] of this.#gauges) {
      if (!needle.closest("#tree, .shown")) continue;
      const { threshold, usual } = this.#rules.questions[node];
      const sum = this.#tree.sumOf(node, state);
      const reading = this.#tree.exactReading(node, state);
      // A category is on one side or the other, and never near the threshold.
      const { from = threshold, lean: pulled = 0 } = dragged?.node === node ? dragged : {};
      const lean = this.#isCategory(node) ? Math.sign(sum - from) : (sum - from) / (usual || 1);
      const x = this.#reach * Math.tanh(lean);
      const asRead = formatNumber(this.#tree.signOf(node) * sum, usual);
      moveLimit(this.#reach * pulled);
      needle.setAttribute("transform", `translate(${x.toFixed(1)})`);
      needle.setAttribute("class", sum > threshold ? "needle right" : "needle left");
      const text = reading ? shortened(reading, LONGEST_READING) : asRead;
      setText(value, text);
      // A long value stays inside the box when its needle nears an end.
      const free = Math.max(0, this.question.width / 2 - PADDING - 4.5 * text.length);
      value.setAttribute("x", (Math.max(-free, Math.min(free, x)) - x).toFixed(1));
    }
  }

  /** @param {number} node */
  #isCategory(node) {
    return (
      Boolean(this.#tree.quantityAsked(node)) && !this.#rules.questions[node].rule.includes("≥")
    );
  }

  /** @param {number} node */
  #drawQuestion(node) {
    const { width, height } = this.question;
    const end = width / 2 - PADDING;
    const value = svg("text", { y: -8 });
    const needle = svg("g", { class: "needle" }, svg("circle", { r: 5 }), value);
    const [no, yes, tick] = ["left", "right", "threshold"].map((own) =>
      svg("path", { class: own }),
    );
    const handle = svg(
      "g",
      { class: "handle", "data-reach": this.#reach },
      svg("rect", { class: "target", x: -14, y: -10, width: 28, height: 28 }),
      svg("rect", { x: -4, y: -7, width: 8, height: 17, rx: 3 }),
    );
    /** @type {number | undefined} */
    let limit;
    const moveLimit = (/** @type {number} */ x) => {
      if (x === limit) return;
      limit = x;
      no.setAttribute("d", `M${21 - end} 0H${x}`);
      yes.setAttribute("d", `M${x} 0H${end - 27}`);
      tick.setAttribute("d", `M${x} -5V5`);
      handle.setAttribute("transform", `translate(${x})`);
    };
    moveLimit(0);
    this.#gauges.set(node, { needle, value, moveLimit });
    return [
      box(this.question, "box"),
      svg("text", { class: "number faint", x: PADDING - width / 2, y: 19 }, `${node + 1}`),
      ...this.#text(node, (height - GAUGE) / 2),
      svg(
        "g",
        { class: "gauge", transform: `translate(0 ${height - 13})` },
        no,
        yes,
        tick,
        svg("text", { class: "left", x: 9 - end, y: 4 }, "no"),
        svg("text", { class: "right", x: end - 11, y: 4 }, "yes"),
        needle,
        ...(this.#isCategory(node) ? [] : [handle]),
      ),
    ];
  }

  /**
   * @param {number} node
   * @param {number} middle
   */
  #text(node, middle) {
    const words = this.#lines[node];
    const lines = [...words, ...(this.#smallPrint[node] ?? [])];
    const [names, top] = [this.#names[node], middle - this.#textSize(node).height / 2];
    const first = top + NAME_LINE * names.length + LINE / 2 + 5;
    return [
      ...drawName(names, top + (NAME_LINE * names.length) / 2),
      ...lines.map((line, row) =>
        svg(
          "text",
          { class: row < words.length ? "rule" : "small-print", y: first + LINE * row },
          line,
        ),
      ),
    ];
  }
}

/** @param {number} room */
const mostLines = (room) => Math.ceil(LONGEST_RULE / room);

/** @type {(formula: string, room: number, most?: number) => string[]} */
const wrapped = (formula, room, most = mostLines(room)) =>
  wrapFormula(formula, most, (line) => textWidth(line) <= room);

/** @type {(text: string, most: number) => string} */
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/**
 * A list of categories breaks between any words.
 * @param {string} rule
 * @param {number} room
 */
function wrappedTest(rule, room) {
  const [lines, most] = [wrapWords(rule, room, textWidth), mostLines(room)];
  if (lines.length > most) lines[most - 1] += " …";
  return lines.slice(0, most);
}

/**
 * Plain words say all of a rule that has one term. A longer one is spelt out below them.
 * @param {Question} question
 * @param {number} room
 */
function smallPrint({ rule, allowance }, room) {
  if (!allowance) return [];
  const formula = wrapFormula(rule, mostLines(room), (line) => smallWidth(line) <= room);
  return [
    ...wrapWords(allowance, room, smallWidth),
    ...formula.map((line) => line.replaceAll(/(?<=^| )-/g, "−")),
  ];
}

/**
 * All nodes of a kind have one size, so that the levels of the tree stay in line.
 * @param {Size[]} texts
 * @param {number} narrowest
 * @param {number} art A gauge or bars take this much height.
 */
function sizeFor(texts, narrowest, art) {
  return {
    width: Math.max(narrowest, ...texts.map(({ width }) => width)) + 2 * PADDING,
    height: Math.max(LINE, ...texts.map(({ height }) => height)) + art + 12,
  };
}
