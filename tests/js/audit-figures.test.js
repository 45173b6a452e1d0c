import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { auditCharts, pointSpeller } from "../../static/js/viewer/audit-figures.js";

const MODELS = new URL("../../models/", import.meta.url);
/** These are the numbers of a sentence that no chart shows: counts, rows and the share kept. */
const UNCHARTED =
  /keeps \d+ %|100 random|rows \d+ to \d+|Question \d+|\d+ of (its )?\d+|\d+ (games|leaves)/g;
const NUMBER = /-?\d+(,\d{3})*(\.\d+)?( %)?/g;

const audits = readdirSync(MODELS)
  .filter((name) => name.endsWith(".safetensors.json"))
  .map((name) => [name, JSON.parse(readFileSync(new URL(name, MODELS), "utf8")).audit])
  .filter(([, audit]) => audit);

test("each figure in the words of a gallery audit stands in its charts or its table", () => {
  assert.ok(audits.length > 20);
  for (const [name, audit] of audits) {
    const charted = auditCharts(audit).flatMap(({ rows, spell }) =>
      rows.map(([, { mean }]) => spell(mean)),
    );
    const worths = audit.nodes.flatMap(({ worth }) => (worth ? [worth.mean] : []));
    const shown = [...charted, ...worths.map(pointSpeller(audit))].map((figure) =>
      figure.replace("−", "-").replace("\u00a0", " "),
    );
    // The sentences on rules and on `info` have a list and a table of their own.
    const subjects = [
      ...Object.keys(audit.info ?? {}),
      ...(audit.requirements ?? []).map(({ rule }) => rule),
    ];
    const isCharted = (sentence) => !subjects.some((subject) => sentence.includes(subject));
    for (const sentence of audit.summary.filter(isCharted)) {
      for (const figure of sentence.replace(UNCHARTED, "").match(NUMBER) ?? []) {
        assert.ok(shown.includes(figure), `${name} says ${figure} in: ${sentence}`);
      }
    }
  }
});

test("points are rounded as the sentences round them", () => {
  const spell = pointSpeller({ score: { tree: { mean: 200 }, random: { mean: 0 } } });
  const spelt = [6.25, 6.75, 77.85, 0.35, -0.01, -1234.5].map(spell);
  assert.deepEqual(spelt, ["6.2", "6.8", "77.8", "0.3", "0.0", "−1,234"]);
});
