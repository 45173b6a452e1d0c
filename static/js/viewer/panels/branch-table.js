// The branches of this game side by side, with how each ends.

/** @import { Branch, Branches } from "./branches.js" */
/** @import { Desk } from "./desk.js" */

import { branchColour } from "./colours.js";
import { byId, html, setText } from "./dom.js";
import { spellScore } from "./wording.js";

const KINDS = { action: "played", forced: "forced", erased: "erased", held: "held", mode: "mode" };
const table = byId("branches", HTMLTableElement);

export class BranchTable {
  #desk;
  #branches;
  /** @type {Branch[]} */
  #listed = [];

  /**
   * @param {Desk} desk
   * @param {Branches} branches
   */
  constructor(desk, branches) {
    this.#desk = desk;
    this.#branches = branches;
    byId("branch").addEventListener("click", () => {
      if (!desk.player.now) return;
      const { frame, edits } = desk.player.now;
      const earlier = edits.filter(({ step }) => step < frame.step);
      branches.sprout(earlier, frame.step);
      this.#switchTo(branches.current);
    });
  }

  show() {
    const { all, current } = this.#branches;
    table.hidden = all.length < 2;
    if (all.at(-1) !== this.#listed.at(-1)) {
      this.#listed = [...all];
      table.tBodies[0].replaceChildren(...all.map((branch) => this.#row(branch)));
    }
    const endOf = (/** @type {Branch} */ { outline }) => outline.scores.at(-1) ?? 0;
    const hasLives = all[0].outline.highlights.some(({ kind }) => kind === "life");
    setText(byId("lasts"), hasLives ? "Next life lost" : "Steps");
    all.forEach((branch, index) => {
      const [name, change, steps, score] = table.tBodies[0].rows[index].cells;
      name.children[0].ariaPressed = `${branch === current}`;
      const kinds = Object.entries(KINDS).filter(([key]) => branch.edits.some((e) => key in e));
      const did = kinds.map(([, word]) => word).join(", ") || "no change yet";
      setText(change, branch.number ? `${did}, from ${branch.from}` : "");
      const { over } = branch.outline;
      const gain = endOf(branch) - endOf(all[0]);
      const isCompared = branch.number && over && all[0].outline.over;
      const against = isCompared ? ` (${gain < 0 ? "" : "+"}${spellScore(gain)})` : "";
      const since = (branch.number ? branch : current).from;
      const loss = branch.outline.highlights.find(
        (mark) => mark.kind === "life" && mark.step >= since,
      );
      const end = over ? (branch.known - 1).toLocaleString("en") : "…";
      setText(
        steps,
        loss ? `at ${loss.step.toLocaleString("en")}` : hasLives && over ? "none" : end,
      );
      setText(score, over ? spellScore(endOf(branch)) + against : "…");
    });
  }

  /** @param {Branch} branch */
  #row(branch) {
    const button = html("button", { onclick: () => this.#switchTo(branch) }, branch.name);
    button.style.setProperty("--branch", branchColour(branch.number));
    return html("tr", {}, html("td", {}, button), ...[0, 1, 2].map(() => html("td", {})));
  }

  /** @param {Branch} branch */
  async #switchTo(branch) {
    const { seed = 0, step = 0 } = this.#desk.player.now?.frame ?? {};
    await this.#desk.visit({ seed, step, edits: branch.edits, node: this.#desk.node ?? null });
    this.#branches.current = branch;
    this.#desk.redraw();
  }
}
