// Drawing a report's figures, each when it nears the window.

import { byId } from "./dom.js";
import { AXIS, CONFIG, LAYOUT, loadPlotly } from "./plotly.js";

/** @typedef {{ x: string, y: string, traces: object[], x_axis: object }} Figure */

/** @type {Record<string, Figure>[]} */
const chapters = JSON.parse(byId("figures").textContent ?? "");
const site = document.querySelector("main")?.dataset.site;
const waiting = new Set(document.querySelectorAll(".plot"));

/** @param {any} plot An element, to which Plotly adds its events. */
async function draw(plot) {
  if (!waiting.delete(plot)) return;
  const { x, y, traces, x_axis } = chapters[plot.dataset.chapter][plot.dataset.figure];
  /** @param {string} text */
  const axis = (text) => ({ ...AXIS, zeroline: false, automargin: true, title: { text } });
  const layout = {
    ...LAYOUT,
    margin: { l: 10, r: 10, t: 10, b: 10 },
    hovermode: "closest",
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    xaxis: { ...axis(x), ...x_axis },
    yaxis: axis(y),
  };
  await (await loadPlotly()).newPlot(plot, traces, layout, CONFIG);
  /** @param {any} event */
  const refAt = (event) => event.points[0].customdata;
  plot.on("plotly_hover", (/** @type {any} */ at) =>
    plot.classList.toggle("pointing", !!refAt(at)),
  );
  plot.on("plotly_unhover", () => plot.classList.remove("pointing"));
  plot.on("plotly_click", (/** @type {any} */ at) => {
    if (refAt(at)) open(`${site}/viewer?${new URLSearchParams({ model: refAt(at) })}`);
  });
}

const nearing = new IntersectionObserver(
  (entries) => {
    for (const { isIntersecting, target } of entries) if (isIntersecting) draw(target);
  },
  { rootMargin: "400px" },
);
for (const plot of waiting) nearing.observe(plot);

// The rest follow at leisure, so that a printout has them all.
loadPlotly().then(async () => {
  for (const plot of waiting) {
    await new Promise((resolve) => setTimeout(resolve, 200));
    await draw(plot);
  }
});
