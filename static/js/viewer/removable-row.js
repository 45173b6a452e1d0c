import { html } from "../shared/dom.js";

/**
 * A row in the Keep tab has a link, a note, and a button that removes it.
 * @param {HTMLElement} link
 * @param {string} note
 * @param {() => void} onclick
 */
export function removableRow(link, note, onclick) {
  const ariaLabel = `Remove ${link.textContent}`;
  const remove = html("button", { className: "quiet", ariaLabel, title: "Remove", onclick }, "×");
  return html("li", {}, link, html("span", { className: "muted" }, note), remove);
}
