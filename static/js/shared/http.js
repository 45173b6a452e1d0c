// The pages call the server's JSON routes through this module.

/** @import { RouteArguments, Routes } from "./http-routes.js" */

import { RefusalError } from "./refusal-error.js";
import { encodePath } from "./urls.js";

/**
 * The promise rejects with an error whose message is fit to show.
 * @template {keyof Routes} Route
 * @param {Route} route
 * @param {RouteArguments<Route>} parts
 * @returns {Promise<Routes[Route]["reply"]>}
 */
export async function fetchJson(route, ...parts) {
  const { id = "", body } = /** @type {{id?: string, body?: object}} */ (parts[0] ?? {});
  const [method, path] = route.replace("{id}", encodePath(id)).split(" ");
  // The token is fetched each time, because a restarted server has another.
  const onlyReads = method === "GET" || path.startsWith("/api/drafts/");
  const token = onlyReads ? "" : (await fetchJson("GET /api/csrf")).token;
  const response = await fetch(path, {
    method,
    headers: { "X-CSRF-Token": token },
    body: body instanceof FormData ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server does not answer. Is `gray web` still running?");
  });
  if (response.status === 500) throw new Error("The server failed. Its terminal says why.");
  const reply = await response.json();
  if (!response.ok) throw new RefusalError(reply.error);
  return reply;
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
