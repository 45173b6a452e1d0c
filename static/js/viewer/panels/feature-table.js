// The named features as they are now, and what each adds to the chosen question.

/** @import { Model } from "./messages.js" */
/** @import { Tree } from "./tree.js" */

import { byId, html, setText } from "./dom.js";
import { spellAbout, spellFeature } from "./wording.js";

const table = byId("features", HTMLTableElement);

/** @param {Model} model */
export function openFeatures({ features }) {
  table.hidden = !features.length;
  const rows = features.map((feature) => {
    const cells = [0, 1, 2].map(() => html("td", {}));
    return html("tr", {}, html("th", { scope: "row" }, spellFeature(feature)), ...cells);
  });
  table.tBodies[0].replaceChildren(...rows);
}

/**
 * @param {number[]} state
 * @param {Tree | undefined} tree
 * @param {number | undefined} node
 */
export function showFeatures(state, tree, node) {
  const question = node === undefined ? undefined : tree?.rules?.questions[node];
  const weights = question && tree?.weightsOf(node ?? 0);
  table.classList.toggle("weighed", Boolean(weights));
  state.forEach((value, feature) => {
    const [row, weight] = [table.tBodies[0].rows[feature], weights?.[feature] ?? 0];
    row.hidden = Boolean(weights) && !weight;
    setText(row.cells[1], spellAbout(value, tree?.spread[feature]));
    setText(row.cells[2], `× ${Number(weight.toPrecision(6))}`.replace("-", "−"));
    setText(row.cells[3], spellAbout(weight * value, question?.usual));
  });
}
