// Features and moves are plotted under the timeline, or in the place of a game that draws nothing.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { offerOthers, thresholdsOn } from "../../shared/plotted-features.js";
import { TimePlots } from "../../shared/time-plots.js";
import { timelineSpan } from "../state/branches.js";

/** @type {Panel} */
export function mountFeaturePlots({ store, watch, seek }) {
  const [box, lanes] = [byId("time-plots"), byId("time-lanes")];
  const [toggle, another] = [byId("show-plots"), byId("plot-another", HTMLSelectElement)];
  const plots = new TimePlots(lanes, (dropped) => {
    store.set({ chosenFeatures: store.state.chosenFeatures.filter((own) => own !== dropped) });
    store.flush();
    another.focus();
  });
  let [first, last] = [0, 1];

  toggle.addEventListener("click", () => store.set({ showsPlots: !store.state.showsPlots }));
  another.addEventListener("change", () =>
    store.set({ chosenFeatures: [...store.state.chosenFeatures, Number(another.value)] }),
  );
  for (const type of /** @type {const} */ (["pointerdown", "pointermove"])) {
    lanes.addEventListener(type, ({ target, buttons, offsetX }) => {
      if (!buttons || !(target instanceof HTMLCanvasElement)) return;
      const share = Math.min(1, Math.max(0, offsetX / target.clientWidth));
      seek(first + Math.round(share * (last - first)));
    });
  }

  watch(["model", "plotted", "isPictured"], ({ model, plotted, isPictured }) => {
    const home = byId(isPictured ? "plots-under-timeline" : "plots-for-game");
    if (box.parentElement !== home) home.append(box);
    box.hidden = !plotted;
    toggle.hidden = !isPictured || !model.features.length;
    toggle.ariaPressed = `${Boolean(plotted)}`;
    if (plotted) offerOthers(another, model, plotted);
  });
  watch(["model", "plotted", "branches", "isPictured"], ({ model, plotted, branches }) => {
    if (!plotted) return;
    [first, last] = timelineSpan(model, branches, store.state.frame?.step ?? 0);
    plots.draw({
      model,
      features: plotted,
      rows: branches.current.outline.plotted,
      steps: last - first + 1,
      limitsOf: (feature) => thresholdsOn(model, feature),
    });
  });
  watch(["plotted", "branches", "frame"], ({ plotted, frame }) => {
    if (plotted) plots.showNow(frame, Math.min(frame.step, last) - first);
  });
}
