// The table sets the branches of this game side by side, and switches between them.

/** @import { Panel } from "../context.js" */
/** @import { Branch } from "../state/branches.js" */

import { branchColour } from "../../shared/colours.js";
import { byId, html, setText } from "../../shared/dom.js";
import { hasLives, summariseBranch } from "../branch-summary.js";
import { branchName } from "../state/branches.js";
import { branchHere, switchToBranch } from "../state/branching.js";

/** @type {Panel} */
export function mountBranchTable(context) {
  const table = byId("branches", HTMLTableElement);
  const [body] = table.tBodies;
  let listedNumbers = "";

  /** @param {Branch} branch */
  function rowFor(branch) {
    const onclick = () => switchToBranch(context, branch.number);
    const button = html("button", { onclick }, branchName(branch));
    button.style.setProperty("--branch", branchColour(branch.number));
    return html("tr", {}, html("td", {}, button), ...[0, 1, 2].map(() => html("td", {})));
  }

  byId("branch").addEventListener("click", () => branchHere(context));

  context.watch(["branches"], ({ branches }) => {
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
