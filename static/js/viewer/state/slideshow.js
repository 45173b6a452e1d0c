// A slideshow presents a model's bookmarks, or the gallery's trees, one after another.

/** @import { Bookmark } from "../../shared/messages.js" */
/** @import { Store } from "../../shared/store.js" */
/** @import { ViewerState } from "./viewer-state.js" */

import { formatSize } from "../../shared/format.js";
import { fetchJson } from "../../shared/http.js";
import { createRetrying } from "./retrying.js";
import { isLoaded } from "./viewer-state.js";

/** @typedef {{title: string, bookmark: Bookmark} | {title: string, ref: string}} Slide */
/** @typedef {{slides: Slide[], index: number}} Slideshow */

/**
 * The user's own bookmarks are shown, or else the moments that were found in this game.
 * @param {ViewerState} state
 * @returns {Slide[]}
 */
export function bookmarkSlides(state) {
  if (!isLoaded(state)) return [];
  const { model, marks, frame, edits, timelineMarks } = state;
  const events = timelineMarks.filter(({ kind }) => kind === "life" || kind === "reward");
  const found = (events.length ? events : timelineMarks).map(({ title, step }) => {
    return { title, seed: frame.seed, step, edits, node: null };
  });
  const own = model.recording?.clip ? [] : marks.bookmarks;
  return (own.length ? own : found).map((bookmark) => ({ title: bookmark.title, bookmark }));
}

/** @returns {Promise<Slide[]>} */
async function gallerySlides() {
  return (await fetchJson("GET /api/gallery")).map(({ tree }) => {
    return { title: `${tree.game}, by a tree of ${formatSize(tree)}`, ref: tree.ref };
  });
}

/**
 * @param {Store<ViewerState>} store
 * @param {string} kind Anything but `bookmarks` or `gallery` starts nothing.
 */
export async function startSlideshow(store, kind) {
  if (kind !== "bookmarks" && kind !== "gallery") return;
  const [retrying, retry] = [createRetrying(store), () => startSlideshow(store, kind)];
  const slides =
    kind === "gallery"
      ? await retrying("The gallery could not be presented.", gallerySlides, retry)
      : bookmarkSlides(store.state);
  if (!slides?.length) return;
  store.set({ slideshow: { slides, index: 0 }, isHeld: false });
  store.flush();
}
