// These fetch what the server knows of the model on screen, or of its draft.
// Each names the stored model's content, so a name that has passed to another model is refused.

/** @import { Routes } from "../../shared/http-routes.js" */
/** @import { Model } from "../../shared/messages.js" */

import { storedId } from "../../shared/episode-player.js";
import { inTime } from "../../shared/failures.js";
import { fetchJson } from "../../shared/http.js";
import { encodePath } from "../../shared/urls.js";
import { isChanged, revisionsOf } from "./drafting.js";

/**
 * The server plays a few games, to find the states that they pass or the nodes that they visit.
 * @template {"states" | "visits"} Kind
 * @param {Kind} kind
 * @param {Model} model
 * @returns {Promise<Routes[`GET /api/${Kind}/{id}`]["reply"]>}
 */
export function fetchPlayed(kind, model) {
  const parts = { id: model.summary.ref, query: { id: storedId(model) } };
  const body = { revisions: revisionsOf(model) };
  const name = /** @type {"states" | "visits"} */ (kind);
  return inTime(
    isChanged(model)
      ? fetchJson(`POST /api/drafts/${name}/{id}`, { ...parts, body })
      : fetchJson(`GET /api/${name}/{id}`, parts),
  );
}

/** @param {Model} model */
export async function fetchScene(model) {
  const address = `/pictures/scene/${encodePath(model.summary.ref)}.png?id=${storedId(model)}`;
  const response = await inTime(fetch(address).catch(() => undefined));
  if (!response?.ok) throw new Error("The server has sent no picture.");
  return response;
}
