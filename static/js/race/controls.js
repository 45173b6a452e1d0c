// The controls choose the two models, the seed and the speed, and start the race.

/** @import { Summary } from "../shared/messages.js" */
/** @import { Store } from "../shared/store.js" */
/** @import { RaceLoop } from "./race-loop.js" */
/** @import { RaceState } from "./race-state.js" */

import { byId, html, setText } from "../shared/dom.js";
import { formatChoice } from "../shared/format.js";
import { isRaceOver, rivalOf, SIDES } from "./race-state.js";

/**
 * @param {Store<RaceState>} store
 * @param {RaceLoop} race
 */
export function mountRaceControls(store, race) {
  const seed = byId("seed", HTMLInputElement);
  const speed = byId("speed", HTMLSelectElement);
  const selects = SIDES.map((side) => byId(`${side}-model`, HTMLSelectElement));

  /** @param {Partial<RaceState>} change */
  function lineUp(change) {
    store.set(change);
    return race.lineUp();
  }

  selects[0].addEventListener("change", async () => {
    const [{ models, refs }, left] = [store.state, selects[0].value];
    const gameOf = (/** @type {string} */ ref) => models.find((model) => model.ref === ref)?.game;
    const right = gameOf(left) === gameOf(refs[1]) ? refs[1] : rivalOf(models, left);
    if (await lineUp({ refs: [left, right] })) race.useUsualSpeed();
  });
  selects[1].addEventListener("change", () =>
    lineUp({ refs: [store.state.refs[0], selects[1].value] }),
  );
  seed.addEventListener("change", () => lineUp({ seed: seed.valueAsNumber }));
  speed.addEventListener("change", () => store.set({ stepsPerSecond: Number(speed.value) }));
  byId("reset").addEventListener("click", () => race.lineUp());
  byId("play").addEventListener("click", () => race.toggle());

  store.watch(["models"], ({ models }) => {
    for (const select of selects) select.replaceChildren(...groupsByGame(models));
  });
  store.watch(["refs", "seed"], (state) => {
    for (const [index, select] of selects.entries()) select.value = state.refs[index];
    seed.valueAsNumber = state.seed;
    const sides = SIDES.map((side, index) => [side, state.refs[index]]);
    const query = new URLSearchParams([...sides, ["seed", seed.value]]);
    history.replaceState(null, "", `?${query}`.replaceAll("%2F", "/"));
  });
  store.watch(["stepsPerSecond"], ({ stepsPerSecond }) => (speed.value = `${stepsPerSecond}`));
  store.watch(["isRacing", "positions"], ({ isRacing, positions }) => {
    setText(byId("play"), isRacing ? "Pause" : isRaceOver(positions) ? "Next seed" : "Race");
  });
}

/** @param {Summary[]} models */
function groupsByGame(models) {
  return [...new Set(models.map(({ game }) => game).sort())].map((label) => {
    const options = models
      .filter(({ game }) => game === label)
      .map((model) => new Option(formatChoice(model.ref, model), model.ref));
    return html("optgroup", { label }, ...options);
  });
}
