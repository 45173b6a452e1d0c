// A leaf is edited as its move with any fallbacks, or as a formula for each of its outputs.

/** @import { LeafForm, OutputForm } from "../../shared/messages.js" */
/** @import { ViewerContext } from "../context.js" */
/** @import { Tree } from "../tree/tree.js" */
/** @import { Editor } from "./fields.js" */

import { optionGroups, optionWord } from "../../shared/choices.js";
import { html } from "../../shared/dom.js";
import { withOption } from "../state/node-forms.js";
import { menu, numberField, row, showNumber, termRows } from "./fields.js";

/** @typedef {(change: (form: LeafForm) => LeafForm) => void} Apply */

/**
 * @param {Tree} tree
 * @param {number} node
 * @param {LeafForm} form
 * @param {ViewerContext["drafting"]} drafting
 * @returns {Editor<LeafForm>}
 */
export function leafEditor(tree, node, form, drafting) {
  /** @type {Apply} */
  const apply = (change) =>
    drafting.revise(({ leaves }) => {
      const before = leaves[node - tree.inner];
      return before && { do: "move", node, leaf: change(before) };
    });
  const editors = [
    ...optionGroups(tree.model).map((_, choice) => moveEditor(tree, node, choice, form, apply)),
    ...form.outputs.map((output, place) => outputEditor(tree, place, output, apply)),
  ];
  return {
    parts: editors.flatMap(({ parts }) => parts),
    show: (now, newest) => editors.forEach(({ show }) => void show(now, newest)),
  };
}

/**
 * A leaf that scores its moves by formulas gives those up when it is given one move.
 * @param {Tree} tree
 * @param {number} node
 * @param {number} choice
 * @param {LeafForm} form
 * @param {Apply} apply
 * @returns {Editor<LeafForm>}
 */
function moveEditor(tree, node, choice, { ranking }, apply) {
  const { model } = tree;
  const groups = optionGroups(model);
  const [options, name] = [groups[choice], model.choices[choice]?.name ?? "Move"];
  const order = ranking[choice] ?? [];
  const places = model.masked ? Math.min(order.length + 1, options.length) : 1;
  const favourites = tree.rankingOf(node).map(([best], own) => [groups[own].indexOf(best)]);

  const menus = Array.from({ length: places }, (_, place) => {
    const none = place ? "the first legal one" : order.length ? "" : "the highest score below";
    const offered = options.map((option, own) => new Option(optionWord(model, option), `${own}`));
    return menu(
      place ? `${name}, fallback ${place}` : name,
      [...(none ? [new Option(none, "")] : []), ...offered],
      (value) =>
        apply((now) => {
          const orders = now.ranking.length ? now.ranking : favourites;
          const changed = withOption(orders[choice], place, value ? +value : undefined);
          return { ranking: orders.with(choice, changed), outputs: [] };
        }),
    );
  });
  return {
    parts: menus.map((select, place) =>
      row(html("span", {}, place ? "If not legal" : name), select),
    ),
    show(now) {
      for (const [place, select] of menus.entries())
        select.value = `${now.ranking[choice]?.[place] ?? ""}`;
    },
  };
}

/**
 * @param {Tree} tree
 * @param {number} place
 * @param {OutputForm} output
 * @param {Apply} apply
 * @returns {Editor<LeafForm>}
 */
function outputEditor(tree, place, output, apply) {
  const { name } = tree.model.actions[place];
  const [low, high] = tree.model.bounds[place] ?? [0, 1];
  /** @param {(now: OutputForm) => Partial<OutputForm>} change */
  const applyHere = (change) =>
    apply(({ outputs }) => ({
      ranking: [],
      outputs: outputs.map((now, own) => (own === place ? { ...now, ...change(now) } : now)),
    }));
  const offset = numberField(`Constant of ${name}`, (value) =>
    applyHere(() => ({ offset: value })),
  );
  const sum = { of: ` in ${name}`, fewest: 0, usual: high - low };
  const terms = termRows(tree, output.terms, sum, (change) =>
    applyHere((now) => ({ terms: change(now.terms) })),
  );
  const heading = html("b", { className: "subject" }, `${name} =`);
  return {
    parts: [row(heading, offset, ...(output.terms.length ? ["plus"] : [])), ...terms.parts],
    show({ outputs }, newest) {
      showNumber(offset, outputs[place].offset);
      terms.show(outputs[place].terms, newest);
    },
  };
}
