// The pages call the server's JSON routes through this module.

/** @import { RouteArguments, Routes } from "./http-routes.js" */

import { RefusalError } from "./refusal-error.js";
import { encodePath } from "./urls.js";

/** @typedef {{id?: string, body?: object, query?: Record<string, string>}} RouteParts */

const NO_ANSWER = "The server does not answer. Is `gray web` still running?";
const NO_ACCESS = "This browser has lost its access. Open the link that you were given again.";
/** @type {Record<number, string>} */
const BY_STATUS = {
  401: NO_ACCESS,
  403: NO_ACCESS,
  413: "That is more than the server, or a proxy before it, takes at once. Send less.",
  500: "The server failed. Its terminal says why.",
  502: NO_ANSWER,
  503: NO_ANSWER,
  504: NO_ANSWER,
};

/**
 * The promise rejects with an error whose message is fit to show.
 * @template {keyof Routes} Route
 * @param {Route} route
 * @param {RouteArguments<Route>} parts
 * @returns {Promise<Routes[Route]["reply"]>}
 */
export async function fetchJson(route, ...parts) {
  const { id = "", body, query } = /** @type {RouteParts} */ (parts[0] ?? {});
  const [method, path] = route.replace("{id}", encodePath(id)).split(" ");
  // The token is fetched each time, because a restarted server has another.
  const onlyReads = method === "GET" || path.startsWith("/api/drafts/");
  const token = onlyReads ? "" : (await fetchJson("GET /api/csrf")).token;
  const response = await fetch(query ? `${path}?${new URLSearchParams(query)}` : path, {
    method,
    headers: { "X-CSRF-Token": token },
    body: body instanceof FormData ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error(NO_ANSWER);
  });
  // A proxy on the way answers with a page of its own, and a connection may break off.
  const reply = await response.json().catch(() => undefined);
  if (response.ok && reply !== undefined) return reply;
  if (typeof reply?.error === "string" && reply.error) throw new RefusalError(reply.error);
  throw new Error(
    BY_STATUS[response.status] ??
      `The server's answer cannot be read (status ${response.status}). Reload the page.`,
  );
}

/**
 * The result is the message of the work's error, and is empty if the work went well.
 * @param {Promise<unknown>} work
 * @returns {Promise<string>}
 */
export const failureOf = (work) =>
  work.then(
    () => "",
    (error) => error.message,
  );
