// The loop drives two players in lockstep, and writes their frames into the race's store.

/** @import { Connect } from "../shared/connection.js" */
/** @import { RaceState } from "./race-state.js" */

import { INITIAL_PLAYER_STATE, Player } from "../shared/episode-player.js";
import { usualSpeed } from "../shared/pace.js";
import { sleep } from "../shared/sleep.js";
import { Store } from "../shared/store.js";
import { isRaceOver, SIDES, withScore } from "./race-state.js";

const MOST_STEPS_AT_ONCE = 60;

export class RaceLoop {
  #store;
  #players;
  #run = 0;

  /**
   * @param {Store<RaceState>} store
   * @param {Connect} connect
   */
  constructor(store, connect) {
    this.#store = store;
    const sideStores = SIDES.map(() => new Store(INITIAL_PLAYER_STATE));
    /** @param {string} notice One side's success must not clear the other's failure to load. */
    const onNotice = (notice) => {
      if (notice || sideStores.every(({ state }) => state.frame)) store.set({ notice });
    };
    this.#players = sideStores.map((own) => new Player(own, { connect, onNotice }));
  }

  /** Both sides load their model, and wait at the start. The result says whether they could. */
  async lineUp() {
    const run = this.#pause();
    const { refs, seed } = this.#store.state;
    const loaded = await Promise.all(
      this.#players.map((player, i) => player.load({ ref: refs[i], seed }, false)),
    );
    if (run !== this.#run || loaded.includes(false)) return false;
    this.#storePositions([[], []]);
    return true;
  }

  useUsualSpeed() {
    this.#store.set({ stepsPerSecond: usualSpeed(this.#store.state.positions[0]?.model) });
  }

  async play() {
    const run = ++this.#run;
    this.#store.set({ isRacing: true });
    let due = performance.now();
    while (run === this.#run) {
      const period = 1000 / this.#store.state.stepsPerSecond;
      const late = Math.max(0, Math.floor((performance.now() - due) / period));
      const steps = Math.min(MOST_STEPS_AT_ONCE, 1 + late);
      const moved = await Promise.all(
        this.#players.map((player) => player.jump(({ frame }) => frame.step + steps)),
      );
      if (run !== this.#run) return;
      this.#storePositions(this.#store.state.scores);
      if (isRaceOver(this.#store.state.positions) || !moved.every(Boolean)) this.#pause();
      due = Math.max(due + steps * period, performance.now() - 250);
      await sleep(due - performance.now());
    }
  }

  /** After a finished race, this starts the next seed. */
  async toggle() {
    const { isRacing, positions, seed } = this.#store.state;
    if (isRacing) return void this.#pause();
    if (isRaceOver(positions)) {
      this.#store.set({ seed: seed + 1 });
      if (!(await this.lineUp())) return;
    }
    this.play();
  }

  #pause() {
    this.#store.set({ isRacing: false });
    return ++this.#run;
  }

  /** @param {number[][]} earlier */
  #storePositions(earlier) {
    const positions = this.#players.flatMap((player) => player.position ?? []);
    if (positions.length < SIDES.length) return;
    const scores = positions.map(({ frame }, i) => withScore(earlier[i], frame));
    this.#store.set({ positions, scores });
  }
}
