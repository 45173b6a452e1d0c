// A side whose game draws nothing shows its features and moves against time instead.

/** @import { Store } from "../shared/store.js" */
/** @import { RaceLoop } from "./race-loop.js" */
/** @import { RaceState } from "./race-state.js" */

import { deepEqual } from "../shared/deep-equal.js";
import { byId } from "../shared/dom.js";
import { offerOthers, thresholdsOn } from "../shared/plotted-features.js";
import { TimePlots } from "../shared/time-plots.js";
import { FEWEST_STEPS, SIDES } from "./race-state.js";

/**
 * @param {Store<RaceState>} store
 * @param {RaceLoop} race
 */
export function mountRacePlots(store, race) {
  SIDES.forEach((side, index) => {
    const another = byId(`${side}-another`, HTMLSelectElement);
    const own = () => store.state.plotted[index] ?? [];
    const plots = new TimePlots(byId(`${side}-lanes`), (dropped) =>
      race.plot(
        index,
        own().filter((feature) => feature !== dropped),
      ),
    );
    another.addEventListener("change", () => race.plot(index, [...own(), Number(another.value)]));

    store.watch(["plotted"], ({ plotted }) => {
      const [features, at] = [plotted[index], store.state.positions[index]];
      byId(`${side}-plots`).hidden = !features;
      if (features && at) offerOthers(another, at.model, features);
    });
    store.watch(["positions", "plotted", "courses"], ({ positions, plotted, courses }) => {
      const [features, at] = [plotted[index], positions[index]];
      if (!features || !at) return;
      const { model, frame } = at;
      const steps = Math.max(FEWEST_STEPS, ...courses.map(({ length }) => length));
      const rows = courses[index].slice(0, frame.step + 1);
      const isAlike = deepEqual(model.features, positions[1 - index].model.features);
      const rivalRows = isAlike ? courses[1 - index].slice(0, frame.step + 1) : [];
      plots.draw({
        model,
        features,
        rows,
        rivalRows,
        steps,
        limitsOf: (i) => thresholdsOn(model, i),
      });
      plots.showNow(frame, frame.step);
    });
  });
}
