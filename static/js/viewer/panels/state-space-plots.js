// The state-space plots: where the oracle and the tree go, over the tree's regions.

/** @import { Model, StateSpace, Visits } from "./messages.js" */
/** @import { Axis } from "./regions.js" */
/** @import { Tree } from "./tree.js" */

import { actionColour, controlColour } from "./colours.js";
import { byId, html } from "./dom.js";
import { AXIS, CONFIG, LAYOUT, loadPlotly, plotText } from "./plotly.js";
import { regionsOf } from "./regions.js";
import { spellAbout, spellFeature } from "./wording.js";

const [across, up, control] = ["across", "up", "control"].map((id) => byId(id, HTMLSelectElement));
const DOT = 1.75;
const SIDES = /** @type {const} */ (["oracle", "tree"]);
// Plotly draws only the axes and the hover labels. The rest is in .field, which has these margins.
const MARGIN = { t: 4, r: 8, b: 36, l: 52, autoexpand: false };

export class StateSpaceView {
  /** @type {{model: Model, tree: Tree | undefined, space?: StateSpace} | undefined} */
  #subject;
  /** @type {Axis[] | undefined} */
  #axes;
  #sliced = "";
  #onRedraw;

  /** @param {() => void} onRedraw */
  constructor(onRedraw) {
    this.#onRedraw = onRedraw;
    byId("states").addEventListener("change", () => this.#plot());
    const resizing = new ResizeObserver(() => this.#paintDots());
    for (const side of SIDES) resizing.observe(byId(`${side}-dots`));
  }

  /**
   * @param {Model} model
   * @param {Tree | undefined} tree
   */
  async open(model, tree) {
    this.#subject = { model, tree };
    this.#axes = undefined;
    const subject = this.#subject;
    byId("states").hidden = !model.features.length || model.recording?.has_original === false;
    if (byId("states").hidden) return;
    const [first, second] = leadingFeatures(model, tree);
    for (const select of [across, up]) {
      select.replaceChildren(...model.features.map(({ name }) => new Option(name)));
    }
    [across.selectedIndex, up.selectedIndex] = [first, second ?? first];
    control.replaceChildren(...model.actions.map(({ name }) => new Option(name)));
    byId("axes").hidden = model.features.length <= 2;
    control.hidden = model.bounds.length < 2;
    for (const side of SIDES) byId(`${side}-states`).hidden = true;
    byId("states-note").textContent = "Playing a few games…";

    const { ref } = model.summary;
    const [answer] = await Promise.all([fetch(`/api/states/${ref}`), loadPlotly()]);
    const space = await answer.json();
    if (subject !== this.#subject) return;
    byId("states-note").textContent = space.error ?? noteFor(model, tree);
    if (!answer.ok) return;
    subject.space = space;
    await this.#plot();
  }

  /** @param {number[]} state */
  show(state) {
    const [axes, subject] = [this.#axes, this.#subject];
    if (!axes || !subject) return;
    axes.forEach(({ feature, range: [low, high] }, axis) => {
      const share = Math.min(1, Math.max(0, (state[feature] - low) / (high - low)));
      for (const dot of document.querySelectorAll(".field .now")) {
        /** @type {HTMLElement} */ (dot).style[axis ? "bottom" : "left"] = `${100 * share}%`;
      }
    });
    const held = `:${state.filter((_, i) => axes.every(({ feature }) => feature !== i))}`;
    if (held === this.#sliced) return;
    this.#sliced = held;
    const { model, tree } = subject;
    const regions = tree && regionsOf(tree, state, axes, control.selectedIndex, colouring(model));
    for (const side of SIDES) {
      const canvas = byId(`${side}-regions`, HTMLCanvasElement);
      const { width = 1, height = 1 } = regions ?? {};
      if (canvas.width !== width) Object.assign(canvas, { width, height });
      if (regions) canvas.getContext("2d")?.putImageData(regions, 0, 0);
    }
  }

  async #plot() {
    const Plotly = await loadPlotly();
    const { model, space } = this.#subject ?? {};
    if (!model || !space) return;
    const states = SIDES.flatMap((side) => space[side]?.states ?? []);
    const axes = [across, up].map(({ selectedIndex: feature }) => ({
      feature,
      range: roomFor(states.map((state) => state[feature])),
    }));
    const [xaxis, yaxis] = axes.map(({ feature, range }) => ({
      ...AXIS,
      range,
      showgrid: false,
      zeroline: false,
      tickfont: { size: 11 },
      ticklabelstandoff: 3,
      title: {
        text: plotText(spellFeature(model.features[feature])),
        font: { size: 12 },
        standoff: 6,
      },
    }));
    for (const side of SIDES) byId(`${side}-states`).hidden = !space[side];
    for (const side of SIDES) {
      if (!space[side]) continue;
      const layout = structuredClone({ ...LAYOUT, margin: MARGIN, xaxis, yaxis });
      Plotly.newPlot(byId(`${side}-plot`), [traceOf(space[side], axes, model)], layout, CONFIG);
    }
    byId("action-key").replaceChildren(...keyOf(model));
    [this.#axes, this.#sliced] = [axes, ""];
    this.#paintDots();
    this.#onRedraw();
  }

  /** On a canvas: as thousands of Plotly's own elements they would slow every frame of the game. */
  #paintDots() {
    const [axes, { model, space } = {}] = [this.#axes, this.#subject];
    if (!axes || !model || !space) return;
    for (const side of SIDES) {
      const canvas = byId(`${side}-dots`, HTMLCanvasElement);
      const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(
        (size) => size * devicePixelRatio,
      );
      const pen = /** @type {CanvasRenderingContext2D} */ (
        Object.assign(canvas, { width, height }).getContext("2d")
      );
      const colourOf = colouring(model);
      space[side]?.states.forEach((state, step) => {
        const [x, y] = axes.map(
          ({ feature, range: [low, high] }) => (state[feature] - low) / (high - low),
        );
        pen.fillStyle = `rgb(${colourOf(space[side]?.actions[step][control.selectedIndex] ?? 0)})`;
        pen.beginPath();
        pen.arc(x * width, (1 - y) * height, DOT * devicePixelRatio, 0, 2 * Math.PI);
        pen.fill();
      });
    }
  }
}

/**
 * The two that the tree's questions lean on most, in the environment's order.
 * @param {Model} model
 * @param {Tree | undefined} tree
 */
function leadingFeatures({ features }, tree) {
  const say = features.map(() => 0);
  tree?.bias.forEach((_, node) => {
    const sway = tree.weightsOf(node).map((weight, i) => Math.abs(weight * tree.spread[i]));
    const total = sway.reduce((sum, value) => sum + value, 0) || 1;
    for (const [i, value] of sway.entries()) say[i] += value / total / (node + 1);
  });
  const strongest = [...say.keys()].sort((a, b) => say[b] - say[a]);
  return strongest.slice(0, 2).sort((a, b) => a - b);
}

/**
 * @param {Model} model
 * @param {Tree | undefined} tree
 */
function noteFor({ features }, tree) {
  const dots = "Each dot is a step of play, and the ring is now.";
  if (!tree) return dots;
  const slice = features.length > 2 ? ", with the other features as they are now" : "";
  return `${dots} The shading is what the tree would do${slice}.`;
}

/**
 * @param {number[]} values
 * @returns {[number, number]}
 */
function roomFor(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const room = 0.06 * (high - low) || 1;
  return [low - room, high + room];
}

/**
 * @param {Model} model
 * @returns {(action: number) => number[]}
 */
function colouring({ actions, bounds }) {
  const range = bounds[control.selectedIndex];
  return (value) => (range ? controlColour(value, range) : actionColour(value, actions.length));
}

/**
 * @param {Visits} visits
 * @param {Axis[]} axes
 * @param {Model} model
 */
function traceOf({ states, actions }, axes, model) {
  const [x, y] = axes.map(({ feature }) => states.map((state) => state[feature]));
  const taken = actions.map((action) => action[control.selectedIndex]);
  const spell = (/** @type {number} */ action) =>
    model.bounds.length ? `${control.value} ${action.toFixed(2)}` : model.actions[action].name;
  return {
    type: "scatter",
    mode: "none",
    hoveron: "points",
    x,
    y,
    text: taken.map((action) => plotText(spell(action))),
    hovertemplate: "%{text}<br>%{x:.3~g}, %{y:.3~g}<extra></extra>",
  };
}

/** @param {Model} model */
function keyOf(model) {
  const range = model.bounds[control.selectedIndex];
  const entries = range
    ? [range[0], (range[0] + range[1]) / 2, range[1]].map((value) => ({
        value,
        name: spellAbout(value, range[1] - range[0]).replace(/\.0+$/, ""),
      }))
    : model.actions.map(({ name }, value) => ({ value, name }));
  const swatches = entries.map(({ value, name }) => {
    const swatch = html("i", { className: "key dot" });
    swatch.style.background = `rgb(${colouring(model)(value)})`;
    return html("span", {}, swatch, name);
  });
  return model.bounds.length === 1 ? [html("span", {}, control.value), ...swatches] : swatches;
}
