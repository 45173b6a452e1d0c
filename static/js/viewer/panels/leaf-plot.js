// A leaf's logits, as a Plotly bar chart.

/** @import { Tree } from "./tree.js" */

import { GRAY } from "./colours.js";
import { byId } from "./dom.js";
import { AXIS, CONFIG, LAYOUT, loadPlotly, plotText } from "./plotly.js";

const panel = byId("leaf-plot");
/** @type {[Tree?, string?]} */
let shown = [];

/**
 * @param {Tree} tree
 * @param {number[] | undefined} logits Without them, the plot hides.
 */
export async function showLeafPlot(tree, logits) {
  const key = `${logits}`;
  panel.hidden = !logits;
  if (shown[0] === tree && shown[1] === key) return;
  shown = [tree, key];
  if (!logits) return;
  const Plotly = await loadPlotly();
  if (shown[0] !== tree || shown[1] !== key) return;

  const { actions } = tree.model;
  const best = Math.max(...logits);
  const odds = logits.map((logit) => Math.exp(logit - best));
  const total = odds.reduce((sum, part) => sum + part, 0);
  const bars = {
    type: "bar",
    x: actions.map((_, action) => action),
    y: logits,
    customdata: actions.map(({ name }, a) => [plotText(name), odds[a] / total]),
    hovertemplate: "%{customdata[0]}<br>logit %{y:.2f}, %{customdata[1]:.0%}<extra></extra>",
    marker: { color: logits.map((logit) => (logit === best ? "#e5333f" : GRAY)) },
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
}
