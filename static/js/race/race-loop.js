// The loop drives two players in lockstep, and writes their frames into the race's store.

/** @import { Connect } from "../shared/connection.js" */
/** @import { RaceState } from "./race-state.js" */

import { deepEqual } from "../shared/deep-equal.js";
import { INITIAL_PLAYER_STATE, Player } from "../shared/episode-player.js";
import { usualSpeed } from "../shared/pace.js";
import { usualFeatures } from "../shared/plotted-features.js";
import { sleep } from "../shared/sleep.js";
import { Store } from "../shared/store.js";
import { isRaceOver, SIDES, withScore } from "./race-state.js";

const MOST_STEPS_AT_ONCE = 60;
const MOST_PLOTTED_STEPS = 20_000;

export class RaceLoop {
  #store;
  #players;
  #run = 0;
  #plotting = 0;
  /** One side may have loaded where the other was refused, and then they must not race. */
  #isLinedUp = false;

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
    this.#isLinedUp = false;
    this.#plotting += 1;
    const loaded = await Promise.all(
      this.#players.map((player, i) => player.load({ ref: refs[i], seed }, false)),
    );
    if (run !== this.#run || loaded.includes(false)) return false;
    this.#isLinedUp = true;
    const { positions: before, plotted: chosen } = this.#store.state;
    this.#store.set({ plotted: [] });
    this.#storePositions([[], []]);
    const { positions } = this.#store.state;
    const plotted = positions.map(({ model, frame }, side) => {
      if (frame.png || !model.features.length) return undefined;
      const isSame = model.summary.id === before[side]?.model.summary.id;
      const twin = positions.find((other) => deepEqual(other.model.features, model.features));
      return (isSame && chosen[side]) || usualFeatures(twin?.model ?? model);
    });
    this.#loadCourses(plotted);
    return true;
  }

  /**
   * The other side follows if it has the same features, so that the plots can be compared.
   * @param {number} side
   * @param {number[]} features
   */
  plot(side, features) {
    if (!this.#isLinedUp) return;
    const { positions, plotted } = this.#store.state;
    const isAlike = deepEqual(positions[0].model.features, positions[1].model.features);
    this.#loadCourses(plotted.map((own, i) => (own && (isAlike || i === side) ? features : own)));
  }

  /**
   * The server plays each plotted game ahead, so that a fast race skips no step of its plots.
   * @param {RaceState["plotted"]} plotted
   */
  #loadCourses(plotted) {
    const [store, plotting] = [this.#store, ++this.#plotting];
    store.set({ plotted, courses: [[], []] });
    this.#players.forEach(async (player, side) => {
      for (let isOver = !plotted[side]; !isOver; await sleep(30)) {
        const step = store.state.courses[side].length;
        const request = { seed: store.state.seed, step, until: MOST_PLOTTED_STEPS };
        const more = await player.ask("outline", { ...request, plotted: plotted[side] });
        if (plotting !== this.#plotting) return;
        if (!more) await sleep(1000);
        const course = [...store.state.courses[side], ...(more?.plotted ?? [])];
        store.set({ courses: store.state.courses.with(side, course) });
        isOver = Boolean(more?.over) || course.length > MOST_PLOTTED_STEPS;
      }
    });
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
    const isOver = this.#isLinedUp && isRaceOver(positions);
    if (isOver) this.#store.set({ seed: seed + 1 });
    if ((isOver || !this.#isLinedUp) && !(await this.lineUp())) return;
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
