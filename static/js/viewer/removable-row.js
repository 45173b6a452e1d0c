import { html } from "../shared/dom.js";
import { singlePress } from "../shared/single-press.js";

/**
 * A row in the Keep tab has a link, a note, and a button that removes it.
 * @param {HTMLElement} link
 * @param {string} note
 * @param {() => unknown} onRemove The next row slides under the pointer, so it must not run twice.
 */
export function removableRow(link, note, onRemove) {
  const onclick = singlePress(onRemove);
  const ariaLabel = `Remove ${link.textContent}`;
  const remove = html("button", { className: "quiet", ariaLabel, title: "Remove", onclick }, "×");
  return html("li", {}, link, html("span", { className: "muted" }, note), remove);
}
