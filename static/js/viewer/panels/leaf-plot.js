// A bar chart shows the chosen leaf's logits, at the head of whichever tab is open.

/** @import { Model } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { optionWord, rankedOptions } from "../../shared/choices.js";
import { GRAY } from "../../shared/colours.js";
import { byId, setText } from "../../shared/dom.js";
import { loadPlotly, PLOT_AXIS, PLOT_CONFIG, PLOT_LAYOUT, plotText } from "../../shared/plotly.js";

/** @type {Panel} */
export function mountLeafPlot({ store, watch, retrying, isExported }) {
  // An exported page does without Plotly's megabytes.
  if (isExported) return;
  const [card, panel] = [byId("leaf-card"), byId("leaf-plot")];

  async function draw() {
    const { model, leafLogits } = store.state;
    if (!model || !leafLogits) return;
    const Plotly = await retrying("The leaf's plot could not be drawn.", loadPlotly, draw);
    if (!Plotly || leafLogits !== store.state.leafLogits) return;
    const { bars, layout } = barChart(model, leafLogits);
    await Plotly.react(panel, [bars], layout, PLOT_CONFIG);
  }

  watch(["tab", "tree", "node"], ({ tab, tree, node }) => {
    const home = byId(`${tab}-panel`);
    if (card.parentElement !== home) home.prepend(card);
    card.hidden = !store.state.leafLogits;
    if (!tree || node === undefined || card.hidden) return;
    const options = tree.model.images ? "answers" : "moves";
    setText(byId("leaf-plot-title"), `How ${tree.title(node).toLowerCase()} ranks the ${options}`);
  });
  // A leaf that a link or a bookmark names must not move the page.
  byId("diagram").addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest(".node"))) return;
    store.flush();
    card.scrollIntoView({ block: "nearest" });
  });
  watch(["model", "leafLogits"], draw);
}

/**
 * @param {Model} model
 * @param {number[]} logits
 */
function barChart(model, logits) {
  const [{ actions, choices }, ranking] = [model, rankedOptions(model, logits)];
  const rivalsOf = (/** @type {number} */ a) => ranking.find((own) => own.includes(a)) ?? [];
  const chanceOf = (/** @type {number} */ a) =>
    1 / rivalsOf(a).reduce((sum, rival) => sum + Math.exp(logits[rival] - logits[a]), 0);
  const bars = {
    type: "bar",
    x: actions.map((_, action) => action),
    y: logits,
    customdata: actions.map(({ name }, a) => [plotText(name), chanceOf(a)]),
    hovertemplate: "%{customdata[0]}<br>logit %{y:.2f}, %{customdata[1]:.0%}<extra></extra>",
    marker: {
      color: logits.map((logit, a) => (logit === logits[rivalsOf(a)[0]] ? "#e5333f" : GRAY)),
    },
  };
  const layout = {
    ...PLOT_LAYOUT,
    margin: { t: 6, r: 4, b: 24, l: 40 },
    xaxis: {
      ...PLOT_AXIS,
      tickvals: bars.x,
      ticktext: actions.map(({ glyph }, a) =>
        plotText(choices.length ? optionWord(model, a) : glyph),
      ),
      tickangle: 0,
      showgrid: false,
      zeroline: false,
      tickfont: { size: actions.length > 9 || choices.length ? 11 : 16 },
    },
    yaxis: { ...PLOT_AXIS, title: { text: "logit" } },
  };
  return { bars, layout };
}
