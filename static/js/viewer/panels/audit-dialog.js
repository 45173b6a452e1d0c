// The dialog shows a tree's stored audit: its sentences, its failures, its figures and its nodes.

/** @import { Audit, GameMoment, Model } from "../../shared/messages.js" */
/** @import { Chart } from "../audit-figures.js" */
/** @import { Panel } from "../context.js" */
/** @import { Controls } from "./audit-failures.js" */

import { byId, html } from "../../shared/dom.js";
import { auditCharts, pointSpeller, spellShare } from "../audit-figures.js";
import { formatAddress } from "../state/address.js";
import { showFailures } from "./audit-failures.js";

/** @type {Panel} */
export function mountAuditDialog({ watch, toggleNode, visit, isExported }) {
  const dialog = byId("audit", HTMLDialogElement);
  byId("show-audit").addEventListener("click", () => dialog.showModal());

  /** @type {Controls["nodeButton"]} */
  function nodeButton(node, label) {
    function onclick() {
      dialog.close();
      toggleNode(node);
    }
    return html("button", { type: "button", className: "to-node", onclick }, label);
  }

  /**
   * An exported page holds one game, so it only names the others.
   * @param {Model} model
   * @param {GameMoment} moment
   * @param {string} label
   */
  function momentLink({ summary: { audit, mode, ref }, recording }, { seed, step }, label) {
    if (isExported) return html("b", {}, label);
    const edits = audit && audit.mode !== mode ? [{ step: 0, mode: audit.mode }] : [];
    /** @param {MouseEvent} event */
    function onclick(event) {
      if (recording || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      dialog.close();
      visit({ seed, step, edits, node: null });
    }
    const href = formatAddress({ model: ref, seed, step, edits }, location);
    return html("a", { href, onclick }, label);
  }

  watch(["model"], ({ model }) =>
    showAudit(model, {
      nodeButton,
      momentLink: (moment, label) => momentLink(model, moment, label),
    }),
  );
}

/**
 * @param {Model} model
 * @param {Controls} controls
 */
function showAudit({ summary: { audit, ref }, draft }, controls) {
  const badge = byId("show-audit");
  const passed = audit?.checks.every((check) => check.passed);
  badge.textContent = audit?.badge ?? "Not audited";
  badge.className = `badge ${audit ? verdict(passed) : ""}`;
  byId("no-audit").hidden = Boolean(audit || draft);
  byId("draft-audit").hidden = Boolean(audit || !draft);
  byId("findings").hidden = !audit;
  byId("audit-command").textContent = `gray audit ${ref}`;
  if (!audit) return;
  const sentences = audit.summary.map((sentence) => {
    const check = audit.checks.find((each) => each.sentence === sentence);
    return html("li", { className: check ? verdict(check.passed) : "" }, sentence);
  });
  byId("audit-summary").replaceChildren(...sentences);
  showFailures(audit, controls);
  byId("audit-method").textContent =
    `Mode ${audit.mode}, over ${audit.episodes} fresh games, and ${audit.part_episodes} for each node, feature or kind of object. Whiskers and ± are 95\u00a0% intervals.`;
  byId("audit-charts").replaceChildren(...auditCharts(audit).flatMap(chartParts));
  byId("audit-nodes", HTMLTableElement).tBodies[0].replaceChildren(...nodeRows(audit, controls));
}

/** @param {boolean | undefined} passed */
const verdict = (passed) => (passed ? "passed" : "failed");

/** @param {Chart} chart */
function chartParts({ title, rows, range: [lowest, highest], spell }) {
  const items = rows.map(([label, found]) => {
    const track = html("span", { className: "interval" });
    for (const [name, value] of Object.entries(found)) {
      track.style.setProperty(
        `--${name}`,
        `${(100 * (value - lowest)) / (highest - lowest || 1)}%`,
      );
    }
    const figure = html("span", {}, spell(found.mean));
    const title = `${spell(found.low)} to ${spell(found.high)}`;
    return html("li", { title }, html("span", {}, label), track, figure);
  });
  return [html("h3", {}, title), html("ul", {}, ...items)];
}

/**
 * @param {Audit} audit
 * @param {Controls} controls
 */
function nodeRows(audit, { nodeButton }) {
  const [{ nodes }, spell] = [audit, pointSpeller(audit)];
  const inner = nodes.length >> 1;
  return nodes.map(({ node, reached, worth, deletion }) => {
    const name = node < inner ? `Question ${node + 1}` : `Leaf ${node - inner + 1}`;
    const cells = [
      nodeButton(node, name),
      reached.mean > 0 && reached.mean < 1 ? "<1\u00a0%" : spellShare(reached.mean),
      worth ? `${spell(worth.mean)} ± ${spell(worth.high - worth.mean)}` : "",
      deletion
        ? `${Math.round(deletion.strongest.mean)} vs ${Math.round(deletion.others.mean)}\u00a0%`
        : "",
    ];
    return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
  });
}
