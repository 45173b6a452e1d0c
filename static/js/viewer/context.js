// The context is all that a panel may reach: the store, the player, and the commands they share.

/** @import { Connect } from "../shared/connection.js" */
/** @import { Bookmark, LoadRequest, Model, PixelLayout } from "../shared/messages.js" */
/** @import { TimelineMark } from "./state/timeline-marks.js" */
/** @import { LoadedState, Shortcut, ViewerState } from "./state/viewer-state.js" */

import { blankCanvas } from "../shared/dom.js";
import { Player, storedId } from "../shared/episode-player.js";
import { fetchJson } from "../shared/http.js";
import { Store } from "../shared/store.js";
import { deriveState } from "./state/derived-state.js";
import { createDrafting } from "./state/drafting.js";
import { neighbouringStep } from "./state/image-order.js";
import { createRetrying } from "./state/retrying.js";
import { INITIAL_VIEWER_STATE, isLoaded } from "./state/viewer-state.js";

/**
 * A panel is mounted once. It turns the user's input into changes of state, and draws the state.
 * @typedef {(context: ViewerContext) => void} Panel
 */

/** @typedef {ReturnType<typeof createViewerContext>} ViewerContext */

const TOAST_MS = 4000;

/**
 * @param {object} options
 * @param {Connect} options.connect
 * @param {boolean} options.isExported An exported page has no server.
 * @param {(flush: () => void) => void} [options.schedule] This says when the panels draw.
 * @param {(model: Model, view: PixelLayout) => Promise<HTMLCanvasElement>} options.loadScene
 */
export function createViewerContext({ connect, isExported, schedule, loadScene }) {
  const store = new Store(INITIAL_VIEWER_STATE, { derive: deriveState, schedule });
  const retrying = createRetrying(store);
  const player = new Player(store, {
    connect,
    onNotice: (notice) => store.set({ notice }),
    nextImage: (model, step) => neighbouringStep(model, step, 1, store.state.onlyMistakes),
    prepare: async (model) => (storedId(model) === store.state.modelId ? {} : sceneOf(model)),
  });

  /**
   * A tree is shown even if its scenery does not come.
   * @param {Model} model
   */
  async function sceneOf(model) {
    const view = model.tree && model.pixels;
    const request = async () => (view ? loadScene(model, view) : undefined);
    async function retry() {
      const loaded = await sceneOf(model);
      if (storedId(model) === store.state.modelId) store.set(loaded);
    }
    const scene = await retrying("The maps lack their scenery.", request, retry);
    return { scene: scene ?? (view ? blankCanvas(1, 1).canvas : undefined) };
  }

  /**
   * This is `store.watch` for panels that need a model. The listener also runs for each new one.
   * @template {keyof ViewerState} Key
   * @param {readonly Key[]} keys
   * @param {(state: Pick<LoadedState, Key>) => void} listener
   */
  function watch(keys, listener) {
    store.watch([...keys, "modelId"], () => isLoaded(store.state) && listener(store.state));
  }

  /**
   * The listener runs for each new model, but not when the same one is loaded again.
   * @param {(state: LoadedState) => void} listener
   */
  function onNewModel(listener) {
    store.watch(["modelId"], () => isLoaded(store.state) && listener(store.state));
  }

  /**
   * The listener runs for each new model, and for each revision of its nodes.
   * @param {(state: LoadedState) => void} listener
   */
  function onNewTree(listener) {
    store.watch(["modelId", "treeId"], () => isLoaded(store.state) && listener(store.state));
  }

  /**
   * A second click on the same node, or on the same map of a leaf, lets it go.
   * @param {number | undefined} node
   * @param {number} [action]
   */
  function toggleNode(node, action) {
    const { node: chosen, leafAction, followsClosestCall } = store.state;
    const isSame = node === chosen && (action === undefined || action === leafAction);
    store.set({
      node: isSame && !followsClosestCall ? undefined : node,
      leafAction: action,
      followsClosestCall: false,
    });
  }

  /** @param {number | undefined} node */
  function selectNode(node) {
    if (node !== store.state.node) toggleNode(node);
  }

  /**
   * @param {LoadRequest} request
   * @param {boolean} thenPlay
   */
  async function load(request, thenPlay) {
    store.set({ isLoading: true });
    player.handBack();
    const hasLoaded = await player.load(request, thenPlay);
    store.set({ isLoading: false, ...(hasLoaded && { undone: [] }) });
    return hasLoaded;
  }

  async function refreshListings() {
    const request = () => fetchJson("GET /api/profiles");
    // The list that is there stays good enough, and the socket reports a server that is away.
    const listings = await (store.state.listings
      ? request().catch(() => undefined)
      : retrying("The models could not be listed.", request, refreshListings));
    if (listings) store.set({ listings });
  }

  /**
   * The player pauses at a step of this game.
   * @param {number} step
   */
  async function seek(step) {
    player.handBack();
    await player.seek(step);
  }

  /**
   * The player pauses at an instant of any game of this model.
   * @param {Omit<Bookmark, "title"> | Bookmark} instant
   */
  async function visit(instant) {
    const { seed, step, edits, node } = instant;
    player.handBack();
    player.pause();
    await player.reset({ seed, step, edits });
    selectNode(node ?? undefined);
    if ("title" in instant) restoreOverlay(instant);
  }

  /**
   * A bookmark that names a node and no overlay was made on Weights.
   * @param {Pick<TimelineMark, "node" | "overlay">} bookmark
   */
  function restoreOverlay({ node, overlay }) {
    if (overlay || typeof node === "number") store.set({ overlay: overlay ?? "weights" });
  }

  /** @param {TimelineMark | undefined} mark */
  function visitMark(mark) {
    if (!mark) return;
    seek(mark.step);
    if (typeof mark.node === "number") selectNode(mark.node);
    restoreOverlay(mark);
  }

  /**
   * The tab is drawn at once, so that the caller can focus a control in it.
   * @param {string} tab
   */
  function openTab(tab) {
    store.set({ tab });
    store.flush();
  }

  /** @param {string} text An empty text clears the last one. */
  function showToast(text, milliseconds = TOAST_MS) {
    store.set({ toast: { text, milliseconds } });
  }

  /** @param {Shortcut[]} shortcuts The list of keys shows them in the order that they are added. */
  function addShortcuts(...shortcuts) {
    store.set({ shortcuts: [...store.state.shortcuts, ...shortcuts] });
  }

  return {
    store,
    player,
    drafting: createDrafting(store, player),
    isExported,
    watch,
    onNewModel,
    onNewTree,
    toggleNode,
    selectNode,
    load,
    retrying,
    refreshListings,
    seek,
    visit,
    visitMark,
    openTab,
    showToast,
    addShortcuts,
  };
}
