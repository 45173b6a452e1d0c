// A leaf's logits, as a Plotly bar chart.

/** @import { Tree } from "./tree.js" */

import { byId } from "./dom.js";
import { AXIS, CONFIG, GRAY, LAYOUT, loadPlotly, plotText } from "./plotly.js";

const panel = byId("leaf-plot");
/** @type {[Tree?, number?]} */
let shown = [];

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
  const logits = tree.valuesOf(leaf);
  const total = logits.reduce((sum, logit) => sum + Math.exp(logit), 0);
  const bars = {
    type: "bar",
    x: actions.map((_, action) => action),
    y: logits,
    customdata: actions.map(({ name }, a) => [plotText(name), Math.exp(logits[a]) / total]),
    hovertemplate: "%{customdata[0]}<br>logit %{y:.2f}, %{customdata[1]:.0%}<extra></extra>",
    marker: { color: logits.map((_, a) => (a === tree.actionOf(leaf) ? "#e5333f" : GRAY)) },
  };
  const layout = {
    ...LAYOUT,
    margin: { t: 6, r: 4, b: 24, l: 40 },
    xaxis: {
      ...AXIS,
      tickvals: bars.x,
      ticktext: actions.map(({ glyph }) => plotText(glyph)),
      tickangle: 0,
      showgrid: false,
      zeroline: false,
      tickfont: { size: actions.length > 9 ? 11 : 16 },
    },
    yaxis: { ...AXIS, title: { text: "logit" } },
  };
  await Plotly.react(panel, [bars], layout, CONFIG);
  panel.scrollIntoView({ block: "nearest" });
}
