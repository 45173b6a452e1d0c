// The table shows the named features as they are now, and what each adds to the chosen question.

/** @import { Panel } from "../context.js" */

import { byId, html, setText } from "../../shared/dom.js";
import { formatFeature, formatNumber } from "../../shared/format.js";
import { formatReading } from "../descriptions.js";

/** @type {Panel} */
export function mountFeatureTable({ store, watch, onNewModel }) {
  const table = byId("features", HTMLTableElement);
  const more = byId("more-features");
  /** @type {HTMLTableRowElement[]} Each feature has one. */
  let rows = [];
  /** @type {boolean[]} Objects have dozens of features, so those that are not asked about wait. */
  let isUnasked = [];
  more.addEventListener("click", () =>
    store.set({ showsAllFeatures: !store.state.showsAllFeatures }),
  );

  onNewModel(({ model: { features, summary }, tree }) => {
    isUnasked = features.map((_, feature) => Boolean(summary.objects) && !tree?.uses(feature));
    table.hidden = !features.length;
    rows = features.map((feature) => {
      const cells = [0, 1, 2].map(() => html("td", {}));
      return html("tr", {}, html("th", { scope: "row" }, formatFeature(feature)), ...cells);
    });
    table.tBodies[0].replaceChildren(
      ...rows.filter((_, feature) => !isUnasked[feature]),
      ...rows.filter((_, feature) => isUnasked[feature]),
    );
  });

  watch(
    ["frame", "tree", "node", "showsAllFeatures"],
    ({ frame, tree, node, showsAllFeatures }) => {
      const question = node === undefined ? undefined : tree?.rules?.questions[node];
      const weights = question && tree?.weightsOf(node ?? 0);
      table.classList.toggle("weighed", Boolean(weights));
      const unasked = isUnasked.filter(Boolean).length;
      more.hidden = Boolean(weights) || !unasked;
      setText(
        more,
        `${showsAllFeatures ? "Hide" : "Show"} the ${unasked} that it never asks about`,
      );
      frame.state.forEach((value, feature) => {
        const [row, weight] = [rows[feature], weights?.[feature] ?? 0];
        row.hidden = weights ? !weight : isUnasked[feature] && !showsAllFeatures;
        if (row.hidden) return;
        setText(row.cells[1], formatReading(value, tree, feature));
        setText(row.cells[2], `× ${Number(weight.toPrecision(6))}`.replace("-", "−"));
        setText(row.cells[3], formatNumber(weight * value, question?.usual));
      });
    },
  );
}
