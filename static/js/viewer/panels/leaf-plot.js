// A bar chart shows the chosen leaf's logits.

/** @import { ActionLabel } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { GRAY } from "../../shared/colours.js";
import { byId } from "../../shared/dom.js";
import { loadPlotly, PLOT_AXIS, PLOT_CONFIG, PLOT_LAYOUT, plotText } from "../../shared/plotly.js";

/** @type {Panel} */
export function mountLeafPlot({ store, watch, isExported }) {
  // An exported page does without Plotly's megabytes.
  if (isExported) return;
  const panel = byId("leaf-plot");
  watch(["model", "leafLogits"], async ({ model, leafLogits }) => {
    panel.hidden = !leafLogits;
    if (!leafLogits) return;
    const Plotly = await loadPlotly();
    if (leafLogits !== store.state.leafLogits) return;
    const { bars, layout } = barChart(model.actions, leafLogits);
    await Plotly.react(panel, [bars], layout, PLOT_CONFIG);
  });
}

/**
 * @param {ActionLabel[]} actions
 * @param {number[]} logits
 */
function barChart(actions, logits) {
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
    ...PLOT_LAYOUT,
    margin: { t: 6, r: 4, b: 24, l: 40 },
    xaxis: {
      ...PLOT_AXIS,
      tickvals: bars.x,
      ticktext: actions.map(({ glyph }) => plotText(glyph)),
      tickangle: 0,
      showgrid: false,
      zeroline: false,
      tickfont: { size: actions.length > 9 ? 11 : 16 },
    },
    yaxis: { ...PLOT_AXIS, title: { text: "logit" } },
  };
  return { bars, layout };
}
