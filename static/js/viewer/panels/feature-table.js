// The table shows each quantity as it is now, and what each adds to the chosen question.

/** @import { Panel } from "../context.js" */
/** @import { Quantity } from "../state/quantities.js" */

import { byId, html, setText } from "../../shared/dom.js";
import { formatFeature, formatNumber } from "../../shared/format.js";
import { formatReading, isSetAside } from "../descriptions.js";
import { exactText, quantitiesOf } from "../state/quantities.js";

const MOST_ROWS_OF_AN_ORACLE = 32;

/** @type {Panel} */
export function mountFeatureTable({ store, watch, onNewTree }) {
  const table = byId("features", HTMLTableElement);
  const more = byId("more-features");
  /** @type {{quantity: Quantity, row: HTMLTableRowElement, waits: boolean}[]} */
  let rows = [];
  more.addEventListener("click", () =>
    store.set({ showsAllFeatures: !store.state.showsAllFeatures }),
  );

  onNewTree(({ model: { features }, tree }) => {
    table.hidden = !features.length;
    rows = quantitiesOf(features).map((quantity, place) => {
      const cells = [0, 1, 2].map(() => html("td", {}));
      const row = html("tr", {}, html("th", { scope: "row" }, formatFeature(quantity)), ...cells);
      const waits = tree ? isSetAside(tree, quantity) : place >= MOST_ROWS_OF_AN_ORACLE;
      return { quantity, row, waits };
    });
    rows.sort((a, b) => +a.waits - +b.waits);
    table.tBodies[0].replaceChildren(...rows.map(({ row }) => row));
  });

  watch(
    ["frame", "tree", "node", "showsAllFeatures"],
    ({ frame: { state }, tree, node, showsAllFeatures }) => {
      const question = node === undefined ? undefined : tree?.rules?.questions[node];
      const weights = question && tree?.weightsAsRead(node ?? 0);
      table.classList.toggle("weighed", Boolean(weights) && !tree?.quantityAsked(node ?? 0));
      const waiting = rows.filter(({ waits }) => waits).length;
      more.hidden = Boolean(weights) || !waiting;
      const which = tree ? `${waiting} that it never asks about` : `other ${waiting}`;
      setText(more, `${showsAllFeatures ? "Hide" : "Show"} the ${which}`);
      for (const { quantity, row, waits } of rows) {
        const { features, number = features[0] } = quantity;
        const terms = features.filter((feature) => weights?.[feature]);
        const isHidden = weights ? !terms.length : waits && !showsAllFeatures;
        if (row.hidden !== isHidden) row.hidden = isHidden;
        if (isHidden) continue;
        const adds = terms.reduce((sum, i) => sum + (weights?.[i] ?? 0) * state[i], 0);
        const weight = `× ${Number((weights?.[number] ?? 0).toPrecision(6))}`.replace("-", "−");
        setText(
          row.cells[1],
          exactText(quantity, state) ?? formatReading(state[number], tree, number),
        );
        setText(row.cells[2], terms.every((feature) => feature === quantity.number) ? weight : "");
        setText(row.cells[3], formatNumber(adds, question?.usual));
      }
    },
  );
}
