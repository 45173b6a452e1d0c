// The panel says how often the chosen node is reached, and shows frames that typically reach it.

/** @import { NodeStats, Model } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, html } from "../../shared/dom.js";
import { showFailure } from "../../shared/failures.js";
import { formatPercent } from "../../shared/format.js";
import { isAtari } from "../../shared/is-atari.js";
import { fetchPlayed } from "../state/model-data.js";

/** @type {Panel} */
export function mountNodeExamples({ store, watch, visit, isExported }) {
  if (isExported) return;
  const [reached, typical] = [byId("reached"), byId("typical")];
  /** @type {{treeId: string, census: Promise<NodeStats | Error>} | undefined} */
  let cache;

  /** @param {Model} model */
  function censusOf(model) {
    if (cache?.treeId !== model.summary.id) {
      reached.textContent = "Playing a few games, to see what reaches it…";
      typical.replaceChildren();
      const census = fetchPlayed("visits", model).catch((/** @type {Error} */ error) => error);
      cache = { treeId: model.summary.id, census };
    }
    return cache.census;
  }

  async function update() {
    const { model, node, tab } = store.state;
    if (!model || node === undefined || tab !== "why") return;
    if (model.recording?.has_original === false) return;
    const census = await censusOf(model);
    if (model !== store.state.model || node !== store.state.node) return;
    if (!(census instanceof Error)) return show(model, node, census);
    showFailure(reached, `What reaches it is not known. ${census.message}`, () => {
      cache = undefined;
      update();
    });
  }

  watch(["model", "node", "tab"], update);

  /**
   * @param {Model} model
   * @param {number} node
   * @param {NodeStats} census
   */
  function show(model, node, census) {
    const { images, recording } = model;
    const share = census.shares[node];
    const moves = `${census.moves.toLocaleString("en")} ${images ? "images" : "moves"}`;
    const often = share < 0.005 ? "under 1\u00a0%" : formatPercent(share);
    reached.textContent = share
      ? `Reached by ${often} of ${moves}, such as these:`
      : `Reached by none of ${moves}.`;
    typical.className = `typical ${images ? "digits" : isAtari(model) ? "atari" : ""}`;
    const buttons = census.typical[node].map((index) => {
      const { seed, step, png } = census.examples[index];
      const title = images ? `Go to image ${step}` : `Go to seed ${seed}, step ${step}`;
      const face = png
        ? html("img", { src: `data:image/png;base64,${png}`, alt: title })
        : `Step ${step}`;
      const onclick = () => visit({ seed, step, edits: [], node });
      return html("button", { type: "button", title, onclick, disabled: Boolean(recording) }, face);
    });
    typical.replaceChildren(...buttons);
  }
}
