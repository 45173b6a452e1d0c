// A report draws each of its figures when that nears the window.

import { byId } from "../shared/dom.js";
import { showFailure } from "../shared/failures.js";
import { loadPlotly, PLOT_AXIS, PLOT_CONFIG, PLOT_LAYOUT } from "../shared/plotly.js";
import { sleep } from "../shared/sleep.js";

/** @typedef {{ x: string, y: string, traces: object[], x_axis: object }} Figure */

/** @type {Record<string, Figure>[]} */
const chapters = JSON.parse(byId("figures").textContent ?? "");
const site = document.querySelector("main")?.dataset.site;
const waiting = new Set(document.querySelectorAll(".plot"));

/** @param {Element} element */
async function draw(element) {
  if (!waiting.delete(element) || !(element instanceof HTMLElement)) return;
  const { chapter, figure = "" } = element.dataset;
  const { x, y, traces, x_axis } = chapters[Number(chapter)][figure];
  /** @param {string} text */
  const axis = (text) => ({ ...PLOT_AXIS, zeroline: false, automargin: true, title: { text } });
  const layout = {
    ...PLOT_LAYOUT,
    margin: { l: 10, r: 10, t: 10, b: 10 },
    hovermode: "closest",
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    xaxis: { ...axis(x), ...x_axis },
    yaxis: axis(y),
  };
  const plotly = await loadPlotly().catch(({ message }) => {
    element.removeAttribute("role");
    showFailure(element, message, () => location.reload());
  });
  if (!plotly) return;
  const plot = await plotly.newPlot(element, traces, layout, PLOT_CONFIG);
  plot.on("plotly_hover", ({ points }) =>
    plot.classList.toggle("pointing", !!points[0].customdata),
  );
  plot.on("plotly_unhover", () => plot.classList.remove("pointing"));
  plot.on("plotly_click", ({ points: [{ customdata: address }] }) => {
    if (address) open(site + address);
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
Promise.allSettled([loadPlotly()]).then(async () => {
  for (const plot of waiting) {
    await sleep(200);
    await draw(plot);
  }
});
