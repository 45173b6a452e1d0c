// A leaf's logits, as a Plotly bar chart.

/** @import { Tree } from "./tree.js" */

import { byId, html } from "./dom.js";

const panel = byId("leaf-plot");
const GRAY = "#838b9e";
/** @type {Promise<any> | undefined} */
let plotly;
/** @type {[Tree?, number?]} */
let shown = [];

/** Plotly is megabytes, so it loads when the first leaf is clicked. */
function loadPlotly() {
  plotly ??= new Promise((resolve) => {
    const script = html("script", { src: "/plotly.js" });
    script.addEventListener("load", () => resolve(Reflect.get(window, "Plotly")));
    script.addEventListener("error", () => (plotly = undefined));
    document.head.append(script);
  });
  return plotly;
}

/**
 * @param {Tree} tree
 * @param {number | undefined} leaf Without one, the plot hides.
 */
export async function showLeafPlot(tree, leaf) {
  panel.hidden = leaf === undefined;
  if (shown[0] === tree && shown[1] === leaf) return;
  shown = [tree, leaf];
  if (leaf === undefined) return;
  const Plotly = await loadPlotly();
  if (shown[0] !== tree || shown[1] !== leaf) return;

  const { actions } = tree.model;
  const logits = tree.logitsOf(leaf);
  const total = logits.reduce((sum, logit) => sum + Math.exp(logit), 0);
  const bars = {
    type: "bar",
    x: actions.map((_, action) => action),
    y: logits,
    customdata: actions.map(({ name }, action) => [name, Math.exp(logits[action]) / total]),
    hovertemplate: "%{customdata[0]}<br>logit %{y:.2f}, %{customdata[1]:.0%}<extra></extra>",
    marker: { color: logits.map((_, a) => (a === tree.actionOf(leaf) ? "#e5333f" : GRAY)) },
  };
  const axis = { fixedrange: true, gridcolor: `${GRAY}33`, zerolinecolor: GRAY };
  const layout = {
    margin: { t: 6, r: 4, b: 24, l: 40 },
    paper_bgcolor: "#0000",
    plot_bgcolor: "#0000",
    font: { color: GRAY, family: "system-ui, sans-serif" },
    xaxis: {
      ...axis,
      tickvals: bars.x,
      ticktext: actions.map(({ glyph }) => glyph),
      tickangle: 0,
      tickfont: { size: actions.length > 9 ? 11 : 16 },
    },
    yaxis: { ...axis, title: { text: "logit" } },
  };
  const config = { displayModeBar: false, showSendToCloud: false, responsive: true };
  await Plotly.react(panel, [bars], layout, config);
  panel.scrollIntoView({ block: "nearest" });
}
