// The editors of questions and of leaves share these fields.

/** @import { Terms } from "../state/node-forms.js" */
/** @import { Tree } from "../tree/tree.js" */

import { html, inputOf, menuOf } from "../../shared/dom.js";
import { firstWeight, withTerm } from "../state/node-forms.js";

const LARGEST = 1e15;

/**
 * An editor is built once for the terms that it lists, and then only shows new numbers.
 * @template Form
 * @typedef {{parts: HTMLElement[], show: (form: Form, tree: Tree) => void}} Editor
 */

/**
 * A field that holds no number, or one too large for a tree, goes back to the last one.
 * @param {string} label
 * @param {(value: number) => void} onChange
 */
export function numberField(label, onChange) {
  const field = Object.assign(inputOf("number", label), { step: "any" });
  field.addEventListener("input", () => field.toggleAttribute("data-typing", true));
  field.addEventListener("blur", () => field.removeAttribute("data-typing"));
  field.addEventListener("change", () => {
    field.removeAttribute("data-typing");
    if (Math.abs(field.valueAsNumber) <= LARGEST) onChange(field.valueAsNumber);
    else field.value = field.defaultValue;
  });
  return field;
}

/**
 * What the user is typing is left alone.
 * @param {HTMLInputElement} field
 * @param {number} value
 */
export function showNumber(field, value) {
  field.defaultValue = `${value}`;
  if (!field.hasAttribute("data-typing") && field.valueAsNumber !== value) field.value = `${value}`;
}

/**
 * @param {string} label
 * @param {HTMLOptionElement[]} options
 * @param {(value: string) => void} onChange
 */
export function menu(label, options, onChange) {
  const select = Object.assign(menuOf(options), { ariaLabel: label });
  select.addEventListener("change", () => onChange(select.value));
  return select;
}

/** @param {...(Node | string)} parts */
export const row = (...parts) => html("div", { className: "row" }, ...parts);

/**
 * Each term has a weight, a feature and a button that drops it. A menu adds another.
 * @param {Tree} tree
 * @param {Terms} terms
 * @param {{of: string, fewest: number, usual: number}} sum `of` ends the label of each control.
 * @param {(change: (terms: Terms) => Terms) => void} apply
 * @returns {Editor<Terms>}
 */
export function termRows(tree, terms, { of, fewest, usual }, apply) {
  const { features } = tree.model;
  const unused = [...features.keys()].filter((feature) => terms.every(([own]) => own !== feature));
  const optionsFor = (/** @type {number[]} */ places) =>
    places.map((place) => new Option(features[place].name, `${place}`));

  const rows = terms.map(([feature], place) => {
    const { name } = features[feature];
    const weight = numberField(`Weight of ${name}${of}`, (value) =>
      apply((now) => withTerm(now, feature, value)),
    );
    const which = menu(`Term ${place + 1}${of}`, optionsFor([feature, ...unused]), (other) =>
      apply((now) => now.map(([own, value]) => [own === feature ? Number(other) : own, value])),
    );
    const drop = html("button", {
      type: "button",
      className: "icon quiet",
      textContent: "×",
      ariaLabel: `Drop ${name}${of}`,
      title: "Drop this term",
      disabled: terms.length <= fewest,
      onclick: () => apply((now) => withTerm(now, feature, 0)),
    });
    return { feature, weight, part: row(weight, html("span", {}, "·"), which, drop) };
  });
  const add = menu(
    `Add a term${of}`,
    [new Option("Add a term…", ""), ...optionsFor(unused)],
    (feature) => apply((now) => withTerm(now, +feature, firstWeight(tree, +feature, usual))),
  );
  return {
    parts: [...rows.map(({ part }) => part), ...(unused.length ? [row(add)] : [])],
    show(now) {
      const weights = new Map(now);
      for (const { feature, weight } of rows) showNumber(weight, weights.get(feature) ?? 0);
      add.value = "";
    },
  };
}
