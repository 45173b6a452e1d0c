// The chosen node's name, how often it is reached, and frames that typically reach it.

/** @import { Desk } from "./desk.js" */
/** @import { Census } from "./messages.js" */
/** @import { Tree } from "./tree.js" */

import { playback } from "./connection.js";
import { byId, html } from "./dom.js";
import { percent } from "./wording.js";

const field = byId("node-name", HTMLInputElement);

export class NodeCard {
  #desk;
  /** @type {unknown[]} */
  #shown = [];
  /** @type {WeakMap<Tree, Promise<Census & {error?: string}>>} */
  #censuses = new WeakMap();

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    byId("naming").addEventListener("submit", (event) => event.preventDefault());
    field.addEventListener("change", () => {
      desk.player.request("name", { node: this.#shown[1], text: field.value });
    });
  }

  show() {
    const { tree, node } = this.#desk;
    const shown = [tree, node, tree?.model.marks];
    if (shown.every((part, i) => part === this.#shown[i])) return;
    this.#shown = shown;
    byId("node-card").hidden = node === undefined;
    if (!tree || node === undefined) return;
    const name = tree.model.marks.names[node];
    field.value = name?.text ?? "";
    field.placeholder = tree.isLeaf(node) ? "What it is for" : "What makes it say yes (amber)?";
    byId("model-labelled").hidden = name?.by !== "model";
    if (!playback && tree.model.recording?.has_original !== false) this.#showTypical(tree, node);
  }

  /**
   * @param {Tree} tree
   * @param {number} node
   */
  async #showTypical(tree, node) {
    const [reached, typical] = [byId("reached"), byId("typical")];
    if (!this.#censuses.has(tree)) {
      reached.textContent = "Playing a few games, to see what reaches it…";
      typical.replaceChildren();
      const answer = fetch(`/api/visits/${tree.model.summary.ref}`);
      this.#censuses.set(
        tree,
        answer.then((response) => response.json()),
      );
    }
    const census = await this.#censuses.get(tree)?.catch(() => void this.#censuses.delete(tree));
    if (!census || this.#shown[0] !== tree || this.#shown[1] !== node) return;
    if (census.error) {
      reached.textContent = census.error;
      return;
    }
    const [share, { images, pixels, recording }] = [census.shares[node], tree.model];
    const moves = `${census.moves.toLocaleString("en")} ${images ? "images" : "moves"}`;
    const often = share < 0.005 ? "under 1\u00a0%" : percent(share);
    reached.textContent = share
      ? `Reached by ${often} of ${moves}, such as these:`
      : `Reached by none of ${moves}.`;
    typical.className = `typical ${pixels ? (images ? "digits" : "atari") : ""}`;
    const buttons = census.typical[node].map((index) => {
      const { seed, step, png } = census.examples[index];
      const title = images ? `Go to image ${step}` : `Go to seed ${seed}, step ${step}`;
      const face = png
        ? html("img", { src: `data:image/png;base64,${png}`, alt: title })
        : `Step ${step}`;
      const onclick = () => this.#desk.visit({ seed, step, edits: [], node });
      return html("button", { type: "button", title, onclick, disabled: Boolean(recording) }, face);
    });
    typical.replaceChildren(...buttons);
  }
}
