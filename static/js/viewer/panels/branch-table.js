// The table sets the branches of this game side by side, and switches between them.

/** @import { Panel } from "../context.js" */
/** @import { Branch } from "../state/branches.js" */

import { branchColour } from "../../shared/colours.js";
import { byId, html, setText } from "../../shared/dom.js";
import { hasLives, summariseBranch } from "../branch-summary.js";
import { addBranch, branchName } from "../state/branches.js";
import { isLoaded } from "../state/viewer-state.js";

/** @type {Panel} */
export function mountBranchTable({ store, watch, visit }) {
  const table = byId("branches", HTMLTableElement);
  const [body] = table.tBodies;
  let listedNumbers = "";

  /** @param {number} number */
  async function switchTo(number) {
    const find = () => store.state.branches.all.find((branch) => branch.number === number);
    const [{ frame, node = null }, branch] = [store.state, find()];
    if (!frame || !branch) return;
    await visit({ seed: frame.seed, step: frame.step, edits: branch.edits, node });
    // Two branches may have the same edits, so the edits alone do not choose one.
    const current = find();
    if (current) store.set({ branches: { ...store.state.branches, current } });
  }

  /** @param {Branch} branch */
  function rowFor(branch) {
    const button = html("button", { onclick: () => switchTo(branch.number) }, branchName(branch));
    button.style.setProperty("--branch", branchColour(branch.number));
    return html("tr", {}, html("td", {}, button), ...[0, 1, 2].map(() => html("td", {})));
  }

  byId("branch").addEventListener("click", () => {
    if (!isLoaded(store.state)) return;
    const { frame, edits } = store.state;
    const earlier = edits.filter(({ step }) => step < frame.step);
    const branches = addBranch(store.state.branches, earlier, frame.step);
    store.set({ branches });
    switchTo(branches.current.number);
  });

  watch(["branches"], ({ branches }) => {
    const { all, current } = branches;
    table.hidden = all.length < 2;
    // Rows stay while their branches do, so that a button keeps the focus.
    const numbers = all.map(({ number }) => number).join();
    if (numbers !== listedNumbers) body.replaceChildren(...all.map(rowFor));
    listedNumbers = numbers;
    setText(byId("lasts"), hasLives(branches) ? "Next life lost" : "Steps");
    all.forEach((branch, index) => {
      const { cells } = body.rows[index];
      const { change, steps, score } = summariseBranch(branch, branches);
      cells[0].children[0].ariaPressed = `${branch === current}`;
      for (const [i, text] of [change, steps, score].entries()) setText(cells[i + 1], text);
    });
  });
}
