// In a tree on named features, each question is a rule, with its live value against the threshold.

/** @import { Frame, Question, Rules } from "../../shared/messages.js" */
/** @import { ViewerState } from "../state/viewer-state.js" */
/** @import { Tree } from "./tree.js" */

import { actionColour } from "../../shared/colours.js";
import { setText, svg } from "../../shared/dom.js";
import { formatNumber } from "../../shared/format.js";
import { LeafMoves } from "./leaf-moves.js";
import { box, CAPTION, CAPTION_SIZE, caption, logitBars, textWidth } from "./node-shapes.js";
import { wrapFormula } from "./wrap-formula.js";
import { wrapWords } from "./wrap-words.js";

const LINE = 18;
const PADDING = 10;
const GAUGE = 30;
const BADGE = 14;
const BARS = 22;
const GLYPH = 20;
const LONGEST_READING = 14;
const WIDEST = 340;
const WIDEST_LEAF = 210;
const WIDEST_WORDS = 370;
const FEW_QUESTIONS = 7;
const SMALL_SIZE = 11.5;
const MOST_LINES = 3;
const MOST_CONTROLS = 6;

export class RuleNodes {
  gap = 14;
  drop = 36;
  #tree;
  #rules;
  /** @type {string[][]} */
  #lines;
  /** @type {string[][]} A question in plain words may have more below them. */
  #smallPrint;
  /** @type {Map<number, {needle: Element, value: Element, moveLimit: (x: number) => void}>} */
  #gauges = new Map();
  /** Only leaves of several choices, or under a mask, need more than a name. */
  #moves;

  /**
   * @param {Tree} tree
   * @param {Rules} rules
   */
  constructor(tree, rules) {
    this.#tree = tree;
    this.#rules = rules;
    // A small tree runs out of height first, and a large one out of width.
    const room = tree.inner < FEW_QUESTIONS ? WIDEST_WORDS : WIDEST_LEAF;
    const questions = rules.questions.map(({ rule, plain }, node) => {
      if (plain) return wrapWords(plain, room, textWidth);
      return tree.quantityAsked(node) ? wrappedTest(rule) : wrapped(rule, MOST_LINES, WIDEST);
    });
    const isElaborate = !tree.slopes && (tree.hasChoices || tree.model.masked);
    const moves = isElaborate ? new LeafMoves(tree) : undefined;
    this.#moves = moves;
    this.#smallPrint = rules.questions.map((question) => smallPrint(question, room));
    const leaves = rules.leaves.map(
      (lines, leaf) =>
        moves?.linesOf(tree.inner + leaf).map(({ text }) => text) ??
        lines
          .slice(0, MOST_CONTROLS)
          .flatMap((line) =>
            lines.length > 1 ? wrapped(line, 1, WIDEST) : wrapped(line, MOST_LINES, WIDEST_LEAF),
          ),
    );
    this.#lines = [...questions, ...leaves];
    const names = this.#lines.map((_, node) => tree.name(node));
    const [above, below] = [names.slice(0, tree.inner), names.slice(tree.inner)];
    const small = this.#smallPrint.flat().map((line) => smallWidth(line) + 2 * PADDING);
    const rows = questions.map((lines, node) => [
      ...lines,
      ...this.#smallPrint[node].map(() => ""),
    ]);
    this.question = sizeFor(rows, above, Math.max(170, ...small), 2 * BADGE, GAUGE);
    const art = tree.isContinuous || tree.slopes ? 0 : tree.hasChoices ? BARS : BARS + GLYPH;
    this.leaf = sizeFor(leaves, below, tree.model.masked ? 110 : 70, 0, art);
  }

  /** @param {number} node */
  draw(node) {
    if (!this.#tree.isLeaf(node)) return this.#drawQuestion(node);
    // The number stands beside the edge that comes in, where it takes no room in the box.
    const place = { class: "leaf-number faint", x: 14 - this.leaf.width / 2, y: -4 };
    return [...this.#drawLeaf(node), svg("text", place, `${node - this.#tree.inner + 1}`)];
  }

  /** @param {number} node */
  #drawLeaf(node) {
    const tree = this.#tree;
    const { height, named } = this.leaf;
    const name = caption(tree.name(node), this.leaf.width - PADDING, height - 9);
    const middle = (height - named) / 2;
    if (tree.isContinuous || tree.slopes)
      return [box(this.leaf, "box"), ...this.#text(node, middle), name];
    const action = tree.actionOf(node);
    const width = Math.min(this.leaf.width - 2 * PADDING, 14 * tree.model.actions.length);
    const bars = logitBars(tree, node, { width, height: 20 });
    if (this.#moves && tree.hasChoices)
      return [box(this.leaf, "box"), ...bars, ...this.#moves.draw(node, 24 + BARS, LINE), name];
    return [
      box(this.leaf, "box"),
      svg(
        "g",
        { style: `--action: rgb(${actionColour(action, tree.model.actions.length)})` },
        ...bars,
        svg("text", { class: "glyph", y: 49 }, tree.model.actions[action].glyph),
      ),
      ...(this.#moves?.draw(node, 24 + BARS + GLYPH, LINE) ?? this.#text(node, 23 + middle)),
      name,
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
    return this.question.width / 2 - PADDING - 30;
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
      setText(value, reading ? shortened(reading, LONGEST_READING) : asRead);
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
    const { width, height, named } = this.question;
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
      no.setAttribute("d", `M${18 - end} 0H${x}`);
      yes.setAttribute("d", `M${x} 0H${end - 24}`);
      tick.setAttribute("d", `M${x} -5V5`);
      handle.setAttribute("transform", `translate(${x})`);
    };
    moveLimit(0);
    this.#gauges.set(node, { needle, value, moveLimit });
    return [
      box(this.question, "box"),
      svg("text", { class: "number faint", x: 13 - width / 2, y: 22 }, `${node + 1}`),
      caption(this.#tree.name(node), width - 2 * (PADDING + BADGE), 21),
      ...this.#text(node, (height - GAUGE + named) / 2 + 1),
      svg(
        "g",
        { class: "gauge", transform: `translate(0 ${height - 13})` },
        no,
        yes,
        tick,
        svg("text", { class: "left", x: 7 - end, y: 4 }, "no"),
        svg("text", { class: "right", x: end - 9, y: 4 }, "yes"),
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
    const first = middle + 5 - (LINE * (lines.length - 1)) / 2;
    return lines.map((line, row) =>
      svg(
        "text",
        { class: row < words.length ? "rule" : "small-print", y: first + LINE * row },
        line,
      ),
    );
  }
}

/** @type {(formula: string, mostLines: number, widest: number) => string[]} */
const wrapped = (formula, mostLines, widest) =>
  wrapFormula(formula, mostLines, (line) => textWidth(line) <= widest);

/** @type {(text: string, most: number) => string} */
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** @param {string} rule A list of categories breaks between any words. */
function wrappedTest(rule) {
  const lines = wrapWords(rule, WIDEST_LEAF, textWidth);
  if (lines.length > MOST_LINES) lines[MOST_LINES - 1] += " …";
  return lines.slice(0, MOST_LINES);
}

/** @param {string} line The ruler measures bold type, which is wider. */
const smallWidth = (line) => 0.92 * textWidth(line, SMALL_SIZE);

/**
 * Plain words say all of a rule that has one term. A longer one is spelt out below them.
 * @param {Question} question
 * @param {number} room
 */
function smallPrint({ rule, allowance }, room) {
  if (!allowance) return [];
  const formula = wrapFormula(rule, 2, (line) => smallWidth(line) <= room);
  return [
    ...wrapWords(allowance, room, smallWidth),
    ...formula.map((line) => line.replaceAll(/(?<=^| )-/g, "−")),
  ];
}

/**
 * All nodes of a kind have one size, so that the levels of the tree stay in line.
 * @param {string[][]} texts
 * @param {string[]} names
 * @param {number} narrowest
 * @param {number} moreWidth
 * @param {number} moreHeight
 */
function sizeFor(texts, names, narrowest, moreWidth, moreHeight) {
  const own = [
    ...texts.flat().map((line) => textWidth(line)),
    ...names.map((name) => Math.min(textWidth(name, CAPTION_SIZE), WIDEST_LEAF)),
  ];
  const width = Math.max(narrowest, ...own.map((each) => each + 2 * PADDING + moreWidth));
  const lines = Math.max(1, ...texts.map(({ length }) => length));
  const named = names.some(Boolean) ? CAPTION : 0;
  return { width, height: LINE * lines + 16 + moreHeight + named, named };
}
