// A question is edited as a threshold and its terms, or as the categories for which it says yes.

/** @import { QuestionForm } from "../../shared/messages.js" */
/** @import { ViewerContext } from "../context.js" */
/** @import { Gesture } from "../state/drafting.js" */
/** @import { Quantity } from "../state/quantities.js" */
/** @import { Tree } from "../tree/tree.js" */
/** @import { Editor } from "./fields.js" */

import { html, inputOf } from "../../shared/dom.js";
import {
  categoryAsked,
  changingQuestion,
  isOnWholeNumber,
  questionOn,
  shownThreshold,
  thresholdSpan,
  withTerm,
  withThreshold,
} from "../state/node-forms.js";
import { menu, numberField, row, showNumber, termRows } from "./fields.js";

/** @typedef {(change: (form: QuestionForm) => QuestionForm) => void} Apply */

/**
 * @param {Tree} tree
 * @param {number} node
 * @param {QuestionForm} form
 * @param {ViewerContext["drafting"]} drafting
 * @returns {Editor<QuestionForm>}
 */
export function questionEditor(tree, node, form, drafting) {
  /** @type {Apply} */
  const apply = (change) => drafting.revise(changingQuestion(node, change));
  const category = categoryAsked(tree, form);
  const options = tree.quantities.map(({ name }, place) => new Option(name, `${place}`));
  const instead = menu(
    "Ask about something else",
    [new Option("Ask about something else…", ""), ...options],
    (place) => apply(() => questionOn(tree, tree.quantities[+place])),
  );
  const usual = tree.rules?.questions[node].usual ?? 0;
  const terms = termRows(tree, form.terms, { of: "", fewest: 1, usual }, (change) =>
    apply((now) => ({ ...now, terms: change(now.terms) })),
  );
  const test = category
    ? categoryEditor(category, apply)
    : thresholdEditor(tree, node, form, drafting, apply);
  return {
    parts: [...test.parts, ...(category ? [] : terms.parts), row(instead)],
    show(now, newest) {
      test.show(now, newest);
      terms.show(now.terms, newest);
      instead.value = "";
    },
  };
}

/**
 * @param {Tree} tree
 * @param {number} node
 * @param {QuestionForm} form
 * @param {ViewerContext["drafting"]} drafting
 * @param {Apply} apply
 * @returns {Editor<QuestionForm>}
 */
function thresholdEditor(tree, node, form, drafting, apply) {
  const [[lead, weight], other] = form.terms.length ? form.terms : [[0, 0]];
  const { name, unit } = tree.model.features[lead];
  const isPlain = !other && weight === 1;
  const side = menu(
    "Says yes when",
    [new Option(isOnWholeNumber(tree, form) ? "≥" : ">", ""), new Option("<", "below")],
    (below) => apply((now) => ({ ...now, below: Boolean(below) })),
  );
  side.className = "relation";
  const field = numberField("Threshold", (value) =>
    apply((now) => withThreshold(tree, now, value)),
  );
  const slider = inputOf("range", "Slide the threshold");
  /** @type {Gesture | undefined} */
  let gesture;
  slider.addEventListener("pointerdown", () => (gesture = {}));
  slider.addEventListener("blur", () => (gesture = undefined));
  slider.addEventListener("input", () => {
    const value = slider.valueAsNumber;
    gesture ??= {};
    showNumber(field, value);
    drafting.reviseDuring(
      gesture,
      changingQuestion(node, (now) => withThreshold(tree, now, value)),
    );
  });
  // The page's own arrows step the game.
  slider.addEventListener("keydown", (event) => {
    if (event.key.startsWith("Arrow")) event.stopPropagation();
  });
  const subject = html("span", { className: "subject" }, `Yes if ${isPlain ? name : "the sum"}`);
  return {
    parts: [row(subject, side, field, ...(isPlain && unit ? [unit] : [])), slider],
    show(now, newest) {
      side.value = now.below ? "below" : "";
      if (gesture && (gesture.make || slider.matches(":active"))) return;
      const shown = shownThreshold(newest, now);
      showNumber(field, shown);
      if (!gesture) {
        const { low: min, high: max, step } = thresholdSpan(newest, node, now);
        Object.assign(slider, { min, max, step });
      }
      slider.value = `${shown}`;
    },
  };
}

/**
 * @param {Quantity} quantity
 * @param {Apply} apply
 * @returns {Editor<QuestionForm>}
 */
function categoryEditor({ name, flags }, apply) {
  const boxes = flags.map(({ feature }) => {
    const box = inputOf("checkbox");
    box.addEventListener("change", () => {
      const weight = Number(box.checked);
      apply((now) => ({ ...now, terms: withTerm(now.terms, feature, weight) }));
    });
    return box;
  });
  const labels = flags.map(({ label }, i) =>
    html("label", { className: "check" }, boxes[i], label),
  );
  const legend = html("legend", {}, `Yes if ${name} is`);
  return {
    parts: [html("fieldset", { className: "categories" }, legend, ...labels)],
    show({ terms }) {
      boxes.forEach((box, i) => {
        box.checked = terms.some(([feature]) => feature === flags[i].feature);
        box.disabled = box.checked && terms.length === 1;
      });
    },
  };
}
