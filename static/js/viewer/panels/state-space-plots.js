// The plots show where the oracle and the tree go, over the tree's decision regions.

/** @import { Model, StateSpace, Visits } from "../../shared/messages.js" */
/** @import { DrawPlot } from "../../shared/plotly.js" */
/** @import { Panel } from "../context.js" */
/** @import { Axis } from "../tree/decision-regions.js" */
/** @import { Tree } from "../tree/tree.js" */

import { optionGroups, optionWord } from "../../shared/choices.js";
import { actionColour, controlColour } from "../../shared/colours.js";
import { byId, html } from "../../shared/dom.js";
import { showFailure } from "../../shared/failures.js";
import { formatFeature, formatNumber } from "../../shared/format.js";
import { loadPlotly, PLOT_AXIS, PLOT_CONFIG, PLOT_LAYOUT, plotText } from "../../shared/plotly.js";
import { sleep } from "../../shared/sleep.js";
import { fetchPlayed } from "../state/model-data.js";
import { decisionRegions, hasRegions, plottableFeatures } from "../tree/decision-regions.js";

/**
 * @typedef {object} Plotted This is what the plots show at present.
 * @property {Model} model
 * @property {StateSpace} space
 * @property {Axis[]} axes
 * @property {number} control
 */

const RESTING_MS = 700;
const DOT = 1.75;
/** The multiples of these numbers fill a square evenly. */
const STREWING = [0.7548777, 0.5698403];
const SIDES = /** @type {const} */ (["oracle", "tree"]);
// Plotly draws only the axes and the hover labels. The rest is in .field, which has these margins.
const MARGIN = { t: 4, r: 8, b: 36, l: 52, autoexpand: false };

/** @type {Panel} */
export function mountStateSpacePlots({ store, watch, onNewModel, onNewTree }) {
  const [across, up, control] = ["across", "up", "control"].map((id) =>
    byId(id, HTMLSelectElement),
  );
  /** @type {Plotted | undefined} */
  let plotted;
  /** @type {string | undefined} The regions show the other features at these values. */
  let paintedSlice;
  let fetching = 0;

  function showPresentState() {
    const { tree, frame } = store.state;
    if (!plotted || !frame) return;
    const { axes } = plotted;
    moveRings(axes, frame.state);
    const slice = frame.state.filter((_, i) => axes.every(({ feature }) => feature !== i)).join();
    if (slice !== paintedSlice) paintRegions(plotted, tree, frame.state);
    paintedSlice = slice;
  }

  byId("states").addEventListener("change", () => {
    store.set({
      plotFeatures: [Number(across.value), Number(up.value)],
      // One choice among actions leaves this list empty.
      plotControl: Math.max(control.selectedIndex, 0),
    });
  });
  const resizing = new ResizeObserver(() => plotted && paintDots(plotted));
  for (const side of SIDES) resizing.observe(byId(`${side}-dots`));

  onNewModel(({ model }) => {
    plotted = undefined;
    // A tree on objects shows its regions on the game itself.
    const plottable = plottableFeatures(model);
    const hasAxes = plottable.length > 0 && !model.summary.objects;
    byId("states").hidden = !hasAxes || model.recording?.has_original === false;
    if (byId("states").hidden) return;
    for (const select of [across, up]) {
      select.replaceChildren(...plottable.map((i) => new Option(model.features[i].name, `${i}`)));
    }
    const coloured = model.bounds.length ? model.actions : model.choices;
    control.replaceChildren(...coloured.map(({ name }) => new Option(name)));
    byId("axes").hidden = plottable.length <= 2;
    control.hidden = coloured.length < 2;
    for (const side of SIDES) byId(`${side}-states`).hidden = true;
    byId("action-key").replaceChildren();
  });

  async function fetchStates() {
    const [{ model, tree }, run] = [store.state, ++fetching];
    if (!model || byId("states").hidden) return;
    byId("states-note").textContent = "Playing a few games…";
    // The shading follows a revision at once. The dots wait until the user's hand rests.
    paintedSlice = undefined;
    showPresentState();
    byId("tree-dots").hidden = true;
    if (plotted) await sleep(RESTING_MS);
    // The store may hold the next tree already, before this panel has been told.
    const isCurrent = () => run === fetching && model.summary.id === store.state.treeId;
    if (!isCurrent()) return;

    const replies = await Promise.all([fetchPlayed("states", model), loadPlotly()]).catch(
      (/** @type {Error} */ error) => error,
    );
    if (!isCurrent()) return;
    if (replies instanceof Error) {
      const message = `Its states could not be plotted. ${replies.message}`;
      return showFailure(byId("states-note"), message, fetchStates);
    }
    byId("tree-dots").hidden = false;
    byId("states-note").textContent = noteFor(model, tree);
    store.set({ stateSpace: replies[0] });
  }

  onNewTree(fetchStates);

  watch(
    ["stateSpace", "plotFeatures", "plotControl"],
    async ({ stateSpace: space, plotFeatures, plotControl }) => {
      [across.value, up.value] = plotFeatures.map(String);
      control.selectedIndex = plotControl;
      if (!space) return;
      const Plotly = await loadPlotly();
      const { model, stateSpace } = store.state;
      if (!model || space !== stateSpace) return;
      const axes = plotFeatures.map((feature) => ({
        feature,
        range: paddedRange(
          SIDES.flatMap((side) => space[side]?.extents[feature] ?? []),
          model.features[feature].whole,
        ),
      }));
      [plotted, paintedSlice] = [{ model, space, axes, control: plotControl }, undefined];
      drawAxes(Plotly.newPlot, plotted);
      byId("action-key").replaceChildren(...legendOf(plotted));
      paintDots(plotted);
      showPresentState();
    },
  );
  watch(["frame"], showPresentState);
}

/**
 * @param {number} value
 * @param {number[]} range
 */
const shareOf = (value, [low, high]) => Math.min(1, Math.max(0, (value - low) / (high - low)));

/**
 * @param {Axis[]} axes
 * @param {number[]} state
 */
function moveRings(axes, state) {
  axes.forEach(({ feature, range }, axis) => {
    const share = shareOf(state[feature], range);
    for (const dot of document.querySelectorAll(".field .now")) {
      /** @type {HTMLElement} */ (dot).style[axis ? "bottom" : "left"] = `${100 * share}%`;
    }
  });
}

/**
 * @param {Plotted} plotted
 * @param {Tree | undefined} tree
 * @param {number[]} state
 */
function paintRegions(plotted, tree, state) {
  const cells =
    tree && hasRegions(tree)
      ? decisionRegions(tree, state, plotted.axes, plotted.control, colouring(plotted))
      : undefined;
  const regions = cells && new ImageData(cells.data, cells.width, cells.height);
  for (const side of SIDES) {
    const canvas = byId(`${side}-regions`, HTMLCanvasElement);
    const { width = 1, height = 1 } = regions ?? {};
    if (canvas.width !== width) Object.assign(canvas, { width, height });
    if (regions) canvas.getContext("2d")?.putImageData(regions, 0, 0);
  }
}

/**
 * @param {DrawPlot} newPlot
 * @param {Plotted} plotted
 */
function drawAxes(newPlot, plotted) {
  const { model, space, axes } = plotted;
  const [xaxis, yaxis] = axes.map(({ feature, range }) => ({
    ...PLOT_AXIS,
    range,
    showgrid: false,
    zeroline: false,
    dtick: model.features[feature].whole && range[1] - range[0] < 8 ? 1 : undefined,
    tickfont: { size: 11 },
    ticklabelstandoff: 3,
    title: {
      text: plotText(formatFeature(model.features[feature])),
      font: { size: 12 },
      standoff: 6,
    },
  }));
  for (const side of SIDES) byId(`${side}-states`).hidden = !space[side];
  for (const side of SIDES) {
    if (!space[side]) continue;
    const layout = structuredClone({ ...PLOT_LAYOUT, margin: MARGIN, xaxis, yaxis });
    newPlot(byId(`${side}-plot`), [traceOf(space[side], plotted)], layout, PLOT_CONFIG);
  }
}

/**
 * The dots go on a canvas, because thousands of Plotly's elements would slow every frame.
 * @param {Plotted} plotted
 */
function paintDots(plotted) {
  const { model, space, axes, control } = plotted;
  // Steps on the same whole numbers would hide each other, so they are strewn over their square.
  const strewn = (/** @type {number} */ feature, /** @type {number} */ turn) =>
    model.features[feature].whole ? 0.6 * ((turn % 1) - 0.5) : 0;
  for (const side of SIDES) {
    const canvas = byId(`${side}-dots`, HTMLCanvasElement);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(
      (size) => size * devicePixelRatio,
    );
    const pen = /** @type {CanvasRenderingContext2D} */ (
      Object.assign(canvas, { width, height }).getContext("2d")
    );
    const colourOf = colouring(plotted);
    space[side]?.states.forEach((state, step) => {
      // A wild reading, such as -999999, stands on the edge.
      const [x, y] = axes.map(({ feature, range }, axis) =>
        shareOf(state[feature] + strewn(feature, step * STREWING[axis]), range),
      );
      pen.fillStyle = `rgb(${colourOf(space[side]?.actions[step][control] ?? 0)})`;
      pen.beginPath();
      pen.arc(x * width, (1 - y) * height, DOT * devicePixelRatio, 0, 2 * Math.PI);
      pen.fill();
    });
  }
}

/**
 * @param {Model} model
 * @param {Tree | undefined} tree
 */
function noteFor({ features }, tree) {
  const dots = "Each dot is a step of play, and the ring is now.";
  if (!tree || !hasRegions(tree)) return dots;
  const slice = features.length > 2 ? ", with the other features as they are now" : "";
  return `${dots} The shading is what the tree would do${slice}.`;
}

/**
 * @param {number[]} values
 * @returns {[number, number]}
 */
function paddedRange(values, isWhole = false) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const room = isWhole ? 0.5 : 0.06 * (high - low) || 1;
  return [low - room, high + room];
}

/**
 * @param {Plotted} plotted
 * @returns {(action: number) => number[]}
 */
function colouring({ model, control }) {
  const [range, options] = [model.bounds[control], optionGroups(model)[control]];
  return (value) => (range ? controlColour(value, range) : actionColour(value, options.length));
}

/**
 * @param {Visits} visits
 * @param {Plotted} plotted
 */
function traceOf({ states, actions }, { model, axes, control }) {
  const [x, y] = axes.map(({ feature }) => states.map((state) => state[feature]));
  const taken = actions.map((action) => action[control]);
  const options = optionGroups(model)[control];
  const label = (/** @type {number} */ action) =>
    model.bounds.length
      ? `${model.actions[control].name} ${action.toFixed(2)}`
      : model.actions[options[action]].name;
  return {
    type: "scatter",
    mode: "none",
    hoveron: "points",
    x,
    y,
    text: taken.map((action) => plotText(label(action))),
    hovertemplate: "%{text}<br>%{x:.3~g}, %{y:.3~g}<extra></extra>",
  };
}

/** @param {Plotted} plotted */
function legendOf(plotted) {
  const { model, control } = plotted;
  const range = model.bounds[control];
  const entries = range
    ? [range[0], (range[0] + range[1]) / 2, range[1]].map((value) => ({
        value,
        name: formatNumber(value, range[1] - range[0]).replace(/\.0+$/, ""),
      }))
    : optionGroups(model)[control].map((place, value) => ({
        value,
        name: optionWord(model, place),
      }));
  const swatches = entries.map(({ value, name }) => {
    const swatch = html("i", { className: "key dot" });
    swatch.style.background = `rgb(${colouring(plotted)(value)})`;
    return html("span", {}, swatch, name);
  });
  return model.bounds.length === 1
    ? [html("span", {}, model.actions[control].name), ...swatches]
    : swatches;
}
