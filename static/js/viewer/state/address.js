// The page's address holds the instant, and what is chosen in it.
// Edits and a draft's revisions follow the #, which no server sees and so none limits.

/** @import { DraftInfo, Edit, LoadRequest } from "../../shared/messages.js" */
/** @import { LoadedState } from "./viewer-state.js" */

/**
 * @typedef {object} AddressFields
 * @property {string} [model]
 * @property {string} [clip]
 * @property {number} [seed]
 * @property {number} [step]
 * @property {number} [node]
 * @property {string} [overlay]
 * @property {number} [not] "Why not" asks about this choice.
 * @property {number} [check] This is the frame's checksum.
 * @property {string} [rule] Its counterexample is shown.
 * @property {Edit[]} [edits]
 * @property {DraftInfo | null} [draft]
 */

/**
 * The server judges the seed, the step and the edits, so they are not checked here.
 * @param {{search: string, hash: string}} url
 */
export function parseAddress({ search, hash }) {
  const query = new URLSearchParams(search);
  const fragment = new URLSearchParams(hash.slice(1));
  const number = (/** @type {string} */ key) =>
    query.get(key) ? Number(query.get(key)) : undefined;
  const [clip, model] = [query.get("clip"), query.get("model")];
  const ref = clip ?? model;
  const instant = {
    seed: number("seed") ?? 0,
    step: number("step") ?? 0,
    edits: parseList(fragment.get("edits")),
  };
  const id = query.get("id");
  const revisions = fragment.get("draft");
  const draft = revisions && { revisions: parseList(revisions), parent: fragment.get("of") };
  return {
    /** @type {LoadRequest | undefined} */
    request: ref
      ? { ref, clip: Boolean(clip), ...(id && { id }), ...instant, ...draft }
      : undefined,
    hasStep: query.has("step"),
    node: number("node"),
    not: number("not"),
    check: number("check"),
    overlay: query.get("overlay"),
    present: query.get("present"),
    rules: query.getAll("rule"),
  };
}

/**
 * Text that is not JSON goes to the server as it is, to be refused like any other bad list.
 * @param {string | null} text
 */
function parseList(text) {
  try {
    return JSON.parse(text ?? "[]") ?? text;
  } catch {
    return text;
  }
}

/**
 * @param {AddressFields} fields
 * @param {{origin: string, pathname: string}} page
 */
export function formatAddress({ edits, draft, ...rest }, { origin, pathname }) {
  const known = Object.entries(rest).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(known.map(([key, value]) => [key, `${value}`]));
  const fragment = new URLSearchParams({
    ...(edits?.length && { edits: JSON.stringify(edits) }),
    ...(draft && { of: draft.parent, draft: JSON.stringify(draft.revisions) }),
  });
  const hash = fragment.size ? `#${fragment}` : "";
  return `${origin}${pathname}?${`${query}`.replaceAll("%2F", "/")}${hash}`;
}

export const ADDRESS_KEYS = /** @type {const} */ ([
  "model",
  "frame",
  "edits",
  "maps",
  "node",
  "overlay",
  "rival",
  "shownBreach",
]);

/**
 * @param {Pick<LoadedState, (typeof ADDRESS_KEYS)[number]>} state
 * @returns {AddressFields}
 */
export function addressFields({ model, frame, edits, maps, node, overlay, rival, shownBreach }) {
  const clip = model.recording?.clip;
  const showsEvidence = overlay === "evidence" && !(maps && node === undefined);
  return {
    ...(clip
      ? { clip }
      : { model: model.summary.ref, edits, ...(model.draft && { draft: model.draft }) }),
    seed: frame.seed,
    step: frame.step,
    node,
    overlay: showsEvidence ? overlay : undefined,
    not: rival,
    ...(frame.supposed && { rule: shownBreach?.verdict.rule }),
  };
}
