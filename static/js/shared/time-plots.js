// Time plots show some features and the moves of one game, each in a lane, with a line at now.

/** @import { Frame, Model } from "./messages.js" */

import { optionGroups, optionWord } from "./choices.js";
import { actionColour } from "./colours.js";
import { html, setText } from "./dom.js";
import { formatFeature, formatNumber } from "./format.js";
import { extentOf } from "./plotted-features.js";
import { TimeChart } from "./time-chart.js";

/**
 * @typedef {object} Course This is what the plots show.
 * @property {Model} model
 * @property {number[]} features
 * @property {number[][]} rows Each step has the values of those features, and then its move.
 * @property {number[][]} [rivalRows] The plots span these too, so that two games can be compared.
 * @property {number} steps This many steps lie across the plots.
 * @property {(feature: number) => number[]} [limitsOf] These values get a dashed line.
 */

const BAND = { top: 0.08, height: 0.84 };
const CURVE = "#3f7fd9";
const LIMIT = "#838b9e";
const MOST_MOVE_LANES = 4;
const MOST_IN_KEY = 6;

export class TimePlots {
  #parent;
  #onDrop;
  #layout = "";
  /** @type {Course | undefined} */
  #course;
  /** @type {ReturnType<typeof laneFor>[]} */
  #lanes = [];

  /**
   * @param {HTMLElement} parent
   * @param {(feature: number) => void} onDrop
   */
  constructor(parent, onDrop) {
    this.#parent = parent;
    this.#onDrop = onDrop;
    new ResizeObserver(() => this.#course && this.draw(this.#course)).observe(parent);
  }

  /** @param {Course} course */
  draw(course) {
    const { model, features, rows, rivalRows = [], steps, limitsOf } = course;
    this.#course = course;
    const layout = JSON.stringify([model.summary.ref, features]);
    if (layout !== this.#layout) this.#build(course);
    this.#layout = layout;
    if (!this.#parent.clientWidth) return;
    for (const [column, lane] of this.#lanes.entries()) {
      const [chart, values] = [new TimeChart(lane.canvas, steps), rows.map((row) => row[column])];
      const [feature, part] = [features[column], column - features.length];
      const options = optionGroups(model)[part];
      if (options) {
        const colourOf = (/** @type {number} */ row) => `rgb(${actionColour(row, options.length)})`;
        chart.rows(BAND, values, options.length, colourOf);
        continue;
      }
      lane.range =
        model.bounds[part] ?? extentOf([...values, ...rivalRows.map((row) => row[column])]);
      const [low, high] = lane.range;
      for (const limit of part < 0 ? (limitsOf?.(feature) ?? []) : [])
        if (low < limit && limit < high) chart.level(BAND, (limit - low) / (high - low), LIMIT);
      chart.curve(BAND, values, lane.range, CURVE, 1.5);
      const [least, most] = lane.range.map((end) => spell(end, high - low || 1));
      setText(lane.scale, values.length ? `${least} to ${most}` : "");
    }
  }

  /**
   * @param {Frame} frame
   * @param {number} along The frame lies this many steps from the left.
   */
  showNow({ state, action }, along) {
    if (!this.#course) return;
    const { model, features, steps } = this.#course;
    const now = [...features.map((feature) => state[feature]), ...[action].flat()];
    this.#parent.style.setProperty("--now", `${(100 * along) / Math.max(1, steps - 1)}%`);
    this.#lanes.forEach(({ value, range: [low, high] }, column) => {
      const options = optionGroups(model)[column - features.length];
      const own = now[column];
      const text = options ? optionWord(model, options[own]) : spell(own, (high - low) / 4);
      setText(value, text);
      if (options) value.title = text;
    });
  }

  /** @param {Course} course */
  #build({ model, features }) {
    const ofFeatures = features.map((feature) => {
      const lane = laneFor(formatFeature(model.features[feature]));
      const ariaLabel = `Stop plotting ${model.features[feature].name}`;
      const onclick = () => this.#onDrop(feature);
      lane.caption.append(html("button", { className: "quiet", ariaLabel, onclick }, "×"));
      return lane;
    });
    const parts = model.bounds.length ? model.actions : model.choices;
    const names = parts.length ? parts.map(({ name }) => name) : ["Move"];
    const ofMoves = names.slice(0, MOST_MOVE_LANES).map((name, part) => {
      const [lane, options = []] = [laneFor(name), optionGroups(model)[part]];
      if (options.length <= MOST_IN_KEY) lane.scale.append(...keyOf(model, options));
      return lane;
    });
    this.#lanes = [...ofFeatures, ...ofMoves];
    this.#parent.replaceChildren(...this.#lanes.map(({ figure }) => figure));
  }
}

/** @type {(value: number, usual: number) => string} */
const spell = (value, usual) => formatNumber(value, Number.isInteger(value) ? 100 : usual);

/** @param {string} name */
function laneFor(name) {
  const [value, scale] = [html("b", {}), html("span", { className: "extent" })];
  const canvas = html("canvas", { role: "img", ariaLabel: `${name}, step by step` });
  const caption = html("figcaption", {}, html("span", { title: name }, name), value, scale);
  const figure = html("figure", {}, caption, html("div", { className: "lane" }, canvas));
  /** @type {[number, number]} */
  const range = [0, 0];
  return { figure, caption, canvas, value, scale, range };
}

/**
 * @param {Model} model
 * @param {number[]} options
 */
const keyOf = (model, options) =>
  options.map((place, option) => {
    const swatch = html("i", {});
    swatch.style.background = `rgb(${actionColour(option, options.length)})`;
    return html("span", {}, swatch, optionWord(model, place));
  });
