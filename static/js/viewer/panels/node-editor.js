// The Edit tab changes the chosen node, cuts its branches, or splits it.

/** @import { LeafForm, QuestionForm, Revision } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */
/** @import { Editor } from "../editor/fields.js" */
/** @import { Tree } from "../tree/tree.js" */

import { byId, chosenNumber, setText, showMessage } from "../../shared/dom.js";
import { leafEditor } from "../editor/leaf-editor.js";
import { questionEditor } from "../editor/question-editor.js";
import { categoryAsked, isOnWholeNumber } from "../state/node-forms.js";

/** @type {Panel} */
export function mountNodeEditor(context) {
  const { store, player, drafting, watch, selectNode, openTab, addShortcuts } = context;
  const [picker, fields] = [byId("edited-node", HTMLSelectElement), byId("node-fields")];
  const split = byId("split-leaf", HTMLButtonElement);
  /** @type {{layout: string, editor: Editor<any>} | undefined} */
  let built;

  /** @type {Record<string, (node: number, tree: Tree) => Revision>} */
  const cuts = {
    "cut-no": (node, { children }) => ({ do: "cut", node: children[node][0] }),
    "cut-yes": (node, { children }) => ({ do: "cut", node: children[node][1] }),
    "cut-leaf": (node) => ({ do: "cut", node }),
    collapse: (node) => ({ do: "collapse", node }),
  };
  for (const [id, cut] of Object.entries(cuts)) {
    byId(id).addEventListener("click", async () => {
      const { node, tree } = store.state;
      // A second click must not cut whatever has taken the node's number.
      await drafting.revise(() =>
        tree && node !== undefined && tree.children === store.state.tree?.children
          ? cut(node, tree)
          : undefined,
      );
      picker.focus();
    });
  }

  split.addEventListener("click", async () => {
    const { node, treeId } = store.state;
    if (node === undefined) return;
    Object.assign(split, { disabled: true, textContent: "Looking for the best question…" });
    const proposal = await player.ask("propose", { node });
    const isSplit = await drafting.revise(() =>
      treeId === store.state.treeId ? proposal?.split : undefined,
    );
    if (isSplit) store.set({ proposal: proposal?.basis });
    Object.assign(split, { disabled: false, textContent: "Split this leaf" });
    picker.focus();
  });
  picker.addEventListener("change", () => selectNode(chosenNumber(picker)));
  if (!context.isExported)
    addShortcuts({ key: "e", label: "E", does: "Edit the tree", run: () => openTab("edit") });

  watch(["tree"], ({ tree }) => {
    if (!tree?.rules) return;
    const { questions, leaves } = tree.rules;
    const words = [
      ...questions.map(({ rule }) => rule),
      ...leaves.map((lines) => lines.join("; ")),
    ];
    const options = words.map((text, n) => new Option(`${tree.title(n)}: ${text}`, `${n}`));
    picker.replaceChildren(new Option("Choose a question or a leaf…", ""), ...options);
  });
  watch(["proposal"], ({ proposal }) => showMessage(byId("proposal"), proposal));
  watch(["model", "tree", "node", "tab", "refusals"], ({ model, tree, node, tab }) => {
    if (tab !== "edit" || !tree || !model.forms) return;
    picker.value = `${node ?? ""}`;
    byId("edit-hint").hidden = node !== undefined;
    byId("question-tools").hidden = node === undefined || tree.isLeaf(node);
    byId("leaf-tools").hidden = node === undefined || !tree.isLeaf(node);
    byId("cut-leaf").hidden = !tree.inner;
    if (node === undefined) {
      built = undefined;
      return setText(fields, "");
    }
    const [question, leaf] = [model.forms.questions[node], model.forms.leaves[node - tree.inner]];
    const own = question ? questionLayout(tree, question) : leafLayout(leaf);
    const layout = JSON.stringify([store.state.modelId, node, tree.inner, own]);
    if (built?.layout !== layout) {
      const editor = question
        ? questionEditor(tree, node, question, drafting)
        : leafEditor(tree, node, leaf, drafting);
      built = { layout, editor };
      replaceKeepingFocus(fields, editor.parts, picker);
    }
    built.editor.show(question ?? leaf, tree);
  });
}

/** @param {QuestionForm["terms"]} terms */
const featuresIn = (terms) => terms.map(([feature]) => feature).sort();

/**
 * Two forms that have the same layout differ only in what their fields show.
 * @param {Tree} tree
 * @param {QuestionForm} form
 */
const questionLayout = (tree, form) =>
  categoryAsked(tree, form)?.name ?? [
    featuresIn(form.terms),
    isOnWholeNumber(tree, form),
    form.terms.length === 1 && form.terms[0][1] === 1,
  ];

/** @param {LeafForm} form */
const leafLayout = ({ ranking, outputs }) => [
  ranking.map(({ length }) => length),
  outputs.map(({ terms }) => featuresIn(terms)),
];

/**
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} parts
 * @param {HTMLElement} otherwise It takes the focus of a control that is no more.
 */
function replaceKeepingFocus(parent, parts, otherwise) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...parts);
  if (!focused) return;
  const controls = [...parent.querySelectorAll("input, select, button")];
  const twin = controls.find(({ ariaLabel }) => ariaLabel === focused.ariaLabel);
  (twin instanceof HTMLElement ? twin : otherwise).focus();
}
