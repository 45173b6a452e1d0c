// A table of bars shows what the chosen node's sum is due to on this frame.

/** @import { Panel } from "../context.js" */

import { byId, html, setText } from "../../shared/dom.js";

const LEAST_SCALE = 1;
const MOST_READABLE_PACE = 4;

/** @param {number} value */
function signed(value) {
  const size = Math.abs(value).toFixed(2);
  return Number(size) ? `${value < 0 ? "−" : "+"}${size}` : size;
}

/** @param {string} label */
function shareRow(label) {
  const [name, bar, number] = [html("th", { scope: "row" }, label), html("i", {}), html("td", {})];
  const row = html("tr", {}, name, html("td", { className: "pull" }, bar), number);
  return { row, bar, number };
}

/** @type {Panel} */
export function mountEvidenceSplit({ player, watch }) {
  const table = byId("split", HTMLTableElement);
  /** @type {ReturnType<typeof shareRow>[]} */
  let rows = [];
  const total = shareRow("in all");
  table.tFoot?.append(total.row);

  // A crowded server saves the splits of frames that nobody can read, and sends them on a pause.
  watch(["reading", "isPlaying", "stepsPerSecond", "node"], (state) => {
    const passesQuickly = state.isPlaying && state.stepsPerSecond > MOST_READABLE_PACE;
    const playing =
      Boolean(state.reading?.parts.length) && passesQuickly && state.node === undefined;
    player.setExtras({ playing });
  });

  // The rows keep their order, so that the eye can rest on one while the game plays.
  watch(["reading"], ({ reading }) => {
    rows = [...(reading?.parts ?? []), "its usual leaning"].map(shareRow);
    table.tBodies[0].replaceChildren(...rows.map(({ row }) => row));
  });

  watch(["model", "reading", "frame", "node"], ({ model, frame, node }) => {
    const split = frame.splits.find((each) => each.node === node);
    table.hidden = split?.shares.length !== rows.length - 1;
    if (!split || table.hidden) return;
    const values = [...split.shares, split.usual, split.total];
    const scale = Math.max(LEAST_SCALE, ...values.map(Math.abs));
    [...rows, total].forEach(({ bar, number }, at) => {
      bar.className = values[at] < 0 ? "against" : "for";
      bar.style.scale = `${values[at] / scale} 1`;
      setText(number, signed(values[at]));
    });
    const [best, rival] = split.moves?.map((move) => model.actions[move].name) ?? ["yes", "no"];
    setText(table.createCaption(), `What speaks for ${best} (amber) or ${rival} (blue) now`);
  });
}
