// Telling the user: a problem stays until it is mended, and good news fades.

import { byId } from "./dom.js";

const NEWS_MS = 4000;
/** @type {number | undefined} */
let fading;

/** @param {string} message An empty one clears the last. */
export function notify(message) {
  Object.assign(byId("notice"), { textContent: message, hidden: !message });
}

/** @param {string} message */
export function announce(message, lasts = NEWS_MS) {
  byId("news").textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => (byId("news").textContent = ""), lasts);
}
