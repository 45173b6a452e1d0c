// A request that fails says so, and can be made again. None is awaited for ever.

import { html } from "./dom.js";

const PATIENCE_MS = 60_000;

/**
 * The promise rejects if the request takes too long, with a message that is fit to show.
 * @template Reply
 * @param {Promise<Reply>} request
 * @returns {Promise<Reply>}
 */
export function inTime(request) {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Error("The server has not answered for a minute."));
    const timer = setTimeout(giveUp, PATIENCE_MS);
    request.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * @param {HTMLElement} element
 * @param {string} message
 * @param {() => unknown} retry
 */
export function showFailure(element, message, retry) {
  const onclick = () => void retry();
  const button = html("button", { type: "button", className: "retry", onclick }, "Try again");
  element.replaceChildren(message, " ", button);
  element.hidden = false;
}
