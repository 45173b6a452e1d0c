// The race page lines up the two models that its address names, and starts them.

/** @import { Listing } from "../shared/messages.js" */
/** @import { RaceState } from "./race-state.js" */

import { byId, showMessage } from "../shared/dom.js";
import { INITIAL_PLAYER_STATE } from "../shared/episode-player.js";
import { inTime, showFailure } from "../shared/failures.js";
import { fetchJson } from "../shared/http.js";
import { connectSocket } from "../shared/socket.js";
import { Store } from "../shared/store.js";
import { mountRaceControls } from "./controls.js";
import { mountRacePlots } from "./plots.js";
import { RaceLoop } from "./race-loop.js";
import { chooseSides, frontTreesAmong } from "./race-state.js";
import { mountScoreboard } from "./scoreboard.js";

/**
 * There is no race without the list of models, so the page waits until a try succeeds.
 * @returns {Promise<Listing[]>}
 */
async function fetchListings() {
  showMessage(byId("notice"), "");
  try {
    return await inTime(fetchJson("GET /api/profiles"));
  } catch (error) {
    const message = `The models could not be listed. ${/** @type {Error} */ (error).message}`;
    await new Promise((retry) => showFailure(byId("notice"), message, () => retry(undefined)));
    return fetchListings();
  }
}

const listings = await fetchListings();
const models = listings.flatMap(({ items }) => items).filter((m) => m.kind !== "dataset" && m.env);
const query = new URLSearchParams(location.search);
models.push(...frontTreesAmong(models, [...query.values()]));
const { refs, unknown } = chooseSides(models, query);
const seed = Number(query.get("seed") ?? 0);

/** @type {RaceState} */
const initial = {
  models,
  refs,
  seed: Number.isFinite(seed) ? seed : Number.NaN,
  stepsPerSecond: INITIAL_PLAYER_STATE.stepsPerSecond,
  isRacing: false,
  positions: [],
  scores: [[], []],
  plotted: [],
  courses: [[], []],
  notice: "",
};
const store = new Store(initial);
const race = new RaceLoop(store, connectSocket);
mountRaceControls(store, race);
mountScoreboard(store);
mountRacePlots(store, race);
store.watch(["notice"], ({ notice }) => showMessage(byId("notice"), notice));

if (await race.lineUp()) {
  race.useUsualSpeed();
  race.play();
}
if (unknown)
  store.set({
    notice: `There is no model “${unknown}” that plays a game. Choose one from the list.`,
  });
