// The panel says how often the chosen node is reached, and shows frames that typically reach it.

/** @import { NodeStats, Model } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, html } from "../../shared/dom.js";
import { formatPercent } from "../../shared/format.js";
import { fetchJson } from "../../shared/http.js";
import { isAtari } from "../../shared/is-atari.js";
import { RefusalError } from "../../shared/refusal-error.js";
import { isChanged, revisionsOf } from "../state/drafting.js";

/** @type {Panel} */
export function mountNodeExamples({ store, watch, visit, isExported }) {
  if (isExported) return;
  const [reached, typical] = [byId("reached"), byId("typical")];
  /** @type {{modelId: string, census: Promise<NodeStats>} | undefined} */
  let cache;

  /** @param {Model} model */
  function censusOf(model) {
    const { id, ref } = model.summary;
    if (cache?.modelId !== id) {
      reached.textContent = "Playing a few games, to see what reaches it…";
      typical.replaceChildren();
      const body = { revisions: revisionsOf(model) };
      const census = isChanged(model)
        ? fetchJson("POST /api/drafts/visits/{id}", { id: ref, body })
        : fetchJson("GET /api/visits/{id}", { id: ref });
      cache = { modelId: id, census };
    }
    return cache.census;
  }

  watch(["model", "node", "tab"], async ({ model, node, tab }) => {
    if (node === undefined || tab !== "why" || model.recording?.has_original === false) return;
    const census = await censusOf(model).catch((/** @type {Error} */ error) => error);
    // A refusal would only be repeated, but a server that was away may be back.
    if (census instanceof Error && !(census instanceof RefusalError)) cache = undefined;
    if (model !== store.state.model || node !== store.state.node) return;
    if (census instanceof Error) reached.textContent = census.message;
    else show(model, node, census);
  });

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
