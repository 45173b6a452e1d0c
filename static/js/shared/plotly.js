// Plotly, and the look that all plots share.

import { GRAY } from "./colours.js";
import { byId, html } from "./dom.js";

export const AXIS = { fixedrange: true, gridcolor: `${GRAY}33`, zerolinecolor: GRAY };
export const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true };
export const LAYOUT = {
  paper_bgcolor: "#0000",
  plot_bgcolor: "#0000",
  showlegend: false,
  font: { color: GRAY, family: "system-ui, sans-serif" },
};

/** @type {Promise<any> | undefined} */
let plotly;

/** It is megabytes, so it loads when the first plot needs it. An offline page holds it. */
export function loadPlotly() {
  plotly ??= new Promise((resolve) => {
    const script = html("script", { src: byId("plotly")?.textContent ?? "/plotly.js" });
    script.addEventListener("load", () => resolve(Reflect.get(window, "Plotly")));
    script.addEventListener("error", () => (plotly = undefined));
    document.head.append(script);
  });
  return plotly;
}

/**
 * Plotly reads tags in its labels.
 * @param {string} text
 */
export function plotText(text) {
  return html("span", {}, text).innerHTML;
}
