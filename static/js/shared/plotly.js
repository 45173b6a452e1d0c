// This module loads Plotly, and holds the look that all plots share.

import { GRAY } from "./colours.js";
import { byId, html } from "./dom.js";
import { inTime } from "./failures.js";

export const PLOT_AXIS = { fixedrange: true, gridcolor: `${GRAY}33`, zerolinecolor: GRAY };
export const PLOT_CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true };
export const PLOT_LAYOUT = {
  paper_bgcolor: "#0000",
  plot_bgcolor: "#0000",
  showlegend: false,
  font: { color: GRAY, family: "system-ui, sans-serif" },
};

/** @typedef {{points: {customdata?: string}[]}} PlotEvent */
/** @typedef {HTMLElement & {on(event: string, listener: (event: PlotEvent) => void): void}} Plot */
/** @typedef {(element: HTMLElement, traces: object[], layout: object, config: object) => Promise<Plot>} DrawPlot */

/** @type {Promise<{newPlot: DrawPlot, react: DrawPlot}> | undefined} */
let plotly;

/**
 * Plotly is large, so it loads when the first plot needs it. An offline page holds it.
 * The promise rejects with a message that is fit to show, and the next call tries again.
 */
export function loadPlotly() {
  plotly ??= inTime(
    new Promise((resolve, reject) => {
      const script = html("script", { src: byId("plotly")?.textContent ?? "/plotly.js" });
      script.addEventListener("load", () => resolve(Reflect.get(window, "Plotly")));
      script.addEventListener("error", () => reject(new Error("The plots' script did not load.")));
      document.head.append(script);
    }),
  ).catch((error) => {
    plotly = undefined;
    throw error;
  });
  return plotly;
}

/**
 * Plotly reads tags in its labels, so text must be escaped.
 * @param {string} text
 */
export function plotText(text) {
  return html("span", {}, text).innerHTML;
}
