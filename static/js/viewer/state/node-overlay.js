// The chosen node lays a map over the game's screen.

/** @import { Overlay } from "../../shared/messages.js" */
/** @import { LoadedState, ViewerState } from "./viewer-state.js" */

import { shiftMap } from "../tree/weight-maps.js";

/**
 * A linear leaf shows the map of this action.
 * @param {Pick<ViewerState, "leafAction" | "leafLogits">} state
 */
export function mappedAction({ leafAction, leafLogits }) {
  return leafAction ?? leafLogits?.indexOf(Math.max(...leafLogits)) ?? 0;
}

export const OVERLAY_KEYS = /** @type {const} */ ([
  "tree",
  "maps",
  "frame",
  "node",
  "leafAction",
  "leafLogits",
  "overlay",
  "plane",
]);

/**
 * There is no map without a chosen node, or for a constant leaf.
 * @param {Pick<LoadedState, (typeof OVERLAY_KEYS)[number]>} state
 */
export function overlayMap(state) {
  const { tree, maps, frame, node, overlay, plane } = state;
  if (!tree || !maps || node === undefined) return undefined;
  const row = tree.isLeaf(node) ? tree.slopesOf(node, mappedAction(state)) : tree.weightsOf(node);
  if (!row) return undefined;
  const map =
    overlay === "evidence"
      ? maps.evidence(row, new Uint8Array(frame.observation))
      : maps.weights(row, maps.planeOf(node, plane));
  return shiftMap(maps.pixels, map, frame.slide);
}

/**
 * An exported figure shows the same overlay as the page when it is given these settings.
 * @param {ViewerState} state
 * @returns {Overlay}
 */
export function overlaySettings({ maps, node, overlay, plane, leafAction }) {
  return {
    node: node ?? null,
    overlay: maps && node === undefined ? "none" : overlay,
    plane: plane ?? null,
    action: leafAction ?? null,
  };
}
