// The page's address, which holds the instant and what is chosen in it.
// Edits follow the #, which no server sees and so none limits.

/** @import { Edit, Load } from "./messages.js" */

/**
 * @typedef {object} Place
 * @property {string} [model]
 * @property {string} [clip]
 * @property {number} [seed]
 * @property {number} [step]
 * @property {number} [node]
 * @property {string} [overlay]
 * @property {number} [not] The choice of "Why not".
 * @property {number} [check] The frame's checksum.
 * @property {Edit[]} [edits]
 */

const QUIET_MS = 400;
/** @type {Place} */
let wanted = {};
/** @type {number | undefined} */
let timer;

addEventListener("hashchange", () => location.reload());

/** The server judges the seed, the step and the edits. A link with no step starts playing. */
export function readAddress() {
  const query = new URLSearchParams(location.search);
  const number = (/** @type {string} */ key) =>
    query.get(key) ? Number(query.get(key)) : undefined;
  const [clip, model] = [query.get("clip"), query.get("model")];
  const ref = clip ?? model;
  const instant = { seed: number("seed") ?? 0, step: number("step") ?? 0, edits: readEdits() };
  return {
    /** @type {Load | undefined} */
    request: ref ? { ref, clip: Boolean(clip), ...instant } : undefined,
    hasStep: query.has("step"),
    node: number("node"),
    not: number("not"),
    check: number("check"),
    overlay: query.get("overlay"),
    present: query.get("present"),
  };
}

/** What is no JSON goes to the server as it is, to be refused like any other bad edits. */
function readEdits() {
  const text = new URLSearchParams(location.hash.slice(1)).get("edits") ?? "[]";
  try {
    return JSON.parse(text) ?? text;
  } catch {
    return text;
  }
}

/** @param {Place} place */
export function addressOf({ edits, ...rest }) {
  const known = Object.entries(rest).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(known.map(([key, value]) => [key, `${value}`]));
  const hash = edits?.length ? `#${new URLSearchParams({ edits: JSON.stringify(edits) })}` : "";
  return `${location.origin}${location.pathname}?${`${query}`.replaceAll("%2F", "/")}${hash}`;
}

/**
 * Browsers limit how often an address may change, so while playing it lags a little.
 * @param {Place} place
 */
export function writeAddress(place) {
  wanted = place;
  if (timer === undefined) flush();
}

function flush() {
  timer = undefined;
  const address = addressOf(wanted);
  if (location.href === address) return;
  history.replaceState(null, "", address);
  timer = setTimeout(flush, QUIET_MS);
}
