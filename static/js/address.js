// The page's address, which holds the model, seed, step and node.

const QUIET_MS = 400;
let wanted = "";
/** @type {number | undefined} */
let timer;

/** The server judges the seed and the step. A link with no step starts playing. */
export function readAddress() {
  const query = new URLSearchParams(location.search);
  const ref = query.get("model");
  const [seed, step] = [Number(query.get("seed")), Number(query.get("step"))];
  const node = query.get("node");
  return {
    request: ref ? { ref, seed, step } : undefined,
    plays: !query.has("step"),
    node: node ? Number(node) : undefined,
  };
}

/**
 * Browsers limit how often an address may change, so while playing it lags a little.
 * @param {{model: string, seed: number, step: number, node: number | undefined}} state
 */
export function writeAddress(state) {
  const known = Object.entries(state).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(known.map(([key, value]) => [key, `${value}`]));
  wanted = `?${query}`.replaceAll("%2F", "/");
  if (timer === undefined) flush();
}

function flush() {
  timer = undefined;
  if (location.search === wanted) return;
  history.replaceState(null, "", wanted);
  timer = setTimeout(flush, QUIET_MS);
}
