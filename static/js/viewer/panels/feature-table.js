// The table shows the named features as they are now, and what each adds to the chosen question.

/** @import { Panel } from "../context.js" */

import { byId, html, setText } from "../../shared/dom.js";
import { formatFeature, formatNumber } from "../../shared/format.js";

/** @type {Panel} */
export function mountFeatureTable({ watch, onNewModel }) {
  const table = byId("features", HTMLTableElement);

  onNewModel(({ model: { features } }) => {
    table.hidden = !features.length;
    const rows = features.map((feature) => {
      const cells = [0, 1, 2].map(() => html("td", {}));
      return html("tr", {}, html("th", { scope: "row" }, formatFeature(feature)), ...cells);
    });
    table.tBodies[0].replaceChildren(...rows);
  });

  watch(["frame", "tree", "node"], ({ frame: { state }, tree, node }) => {
    const question = node === undefined ? undefined : tree?.rules?.questions[node];
    const weights = question && tree?.weightsOf(node ?? 0);
    table.classList.toggle("weighed", Boolean(weights));
    state.forEach((value, feature) => {
      const [row, weight] = [table.tBodies[0].rows[feature], weights?.[feature] ?? 0];
      row.hidden = Boolean(weights) && !weight;
      setText(row.cells[1], formatNumber(value, tree?.spread[feature]));
      setText(row.cells[2], `× ${Number(weight.toPrecision(6))}`.replace("-", "−"));
      setText(row.cells[3], formatNumber(weight * value, question?.usual));
    });
  });
}
