// This part of the audit's dialog shows what `info` held, the worst games and their leaves.

/** @import { Audit, GameMoment, InfoKey } from "../../shared/messages.js" */

import { byId, html } from "../../shared/dom.js";
import { pointSpeller } from "../audit-figures.js";

const SHOWN_KEYS = 6;
const SHOWN_EXAMPLES = 3;
const SHOWN_LEAVES = 4;

/**
 * @typedef {object} Controls
 * @property {(moment: GameMoment, label: string) => Node} momentLink
 * @property {(node: number, label: string) => Node} nodeButton
 */

/**
 * @param {Audit} audit
 * @param {Controls} controls
 */
export function showFailures(audit, controls) {
  const keys = Object.entries(audit.info ?? {});
  const examples = keys.flatMap(([, key]) => key.example ?? []).slice(0, SHOWN_EXAMPLES);
  byId("audit-outdated").hidden = Boolean(audit.info);
  fill("audit-info", infoTable(keys, audit.info_left_out));
  fill("audit-games", [
    ...moments("Worst games", audit.worst_games, audit, controls),
    ...moments("Where a rare key occurs most", examples, audit, controls),
  ]);
  fill("audit-leaves", leaves(audit, controls));
}

/**
 * @param {string} id
 * @param {Node[]} children
 */
function fill(id, children) {
  byId(id).replaceChildren(...children);
  byId(id).hidden = !children.length;
}

/**
 * @param {[string, InfoKey][]} keys
 * @param {string[]} leftOut
 */
function infoTable(keys, leftOut) {
  if (!keys.length) return [];
  const hasOracle = keys.some(([, key]) => key.oracle);
  const titles = ["Key", "Summed up as", "Tree", ...(hasOracle ? ["Oracle"] : [])];
  const groups = keys.map(([name, { rows }], place) =>
    html(
      "tbody",
      { hidden: place >= SHOWN_KEYS },
      ...rows.map(({ how, model, oracle }, line) =>
        html(
          "tr",
          {},
          ...(line ? [] : [html("th", { scope: "rowgroup", rowSpan: rows.length }, name)]),
          ...[how, model, ...(oracle ? [oracle] : [])].map((cell) => html("td", {}, cell)),
        ),
      ),
    ),
  );
  const more = html("button", { type: "button" }, `Show all ${keys.length} keys`);
  more.hidden = keys.length <= SHOWN_KEYS;
  more.onclick = () => {
    for (const group of groups) group.hidden = false;
    more.hidden = true;
  };
  const head = html("thead", {}, html("tr", {}, ...titles.map((title) => html("th", {}, title))));
  const names =
    leftOut.slice(0, SHOWN_KEYS).join(", ") + (leftOut.length > SHOWN_KEYS ? ", …" : "");
  return [
    html("h3", {}, "What the environment’s info said"),
    html("table", {}, head, ...groups),
    more,
    html("p", { className: "muted", hidden: !names }, `Left out: ${names}`),
  ];
}

/**
 * @param {string} title
 * @param {GameMoment[]} games
 * @param {Audit} audit
 * @param {Controls} controls
 */
function moments(title, games, audit, { momentLink }) {
  const spell = pointSpeller(audit);
  const items = games.map((game) =>
    html(
      "li",
      {},
      momentLink(game, `Seed ${game.seed}, step ${game.step}`),
      html("span", {}, `Score ${spell(game.score)}: ${game.why}`),
    ),
  );
  return items.length ? [html("h3", {}, title), html("ul", {}, ...items)] : [];
}

/**
 * @param {Audit} audit
 * @param {Controls} controls
 */
function leaves({ costly_leaves, worst_leaves }, { nodeButton }) {
  const total = costly_leaves.reduce((sum, leaf) => sum + leaf.moves, 0).toLocaleString("en");
  const lines = [
    ...costly_leaves.slice(0, SHOWN_LEAVES).map((leaf) => ({
      ...leaf,
      rest: ` made ${leaf.moves.toLocaleString("en")} of the ${total} moves with a cost.`,
    })),
    ...worst_leaves.map((leaf) => ({ ...leaf, rest: leaf.sentence.slice(leaf.name.length) })),
  ];
  const items = lines.map(({ node, name, rest }) => html("li", {}, nodeButton(node, name), rest));
  return items.length ? [html("h3", {}, "Leaves to look at"), html("ul", {}, ...items)] : [];
}
