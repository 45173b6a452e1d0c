// The tour is a short walk through the page, on whatever model is playing.

/** @import { Panel } from "../context.js" */
/** @import { TourStop } from "../tour-stops.js" */

import { byId } from "../../shared/dom.js";
import { isLoaded } from "../state/viewer-state.js";
import { tourStops } from "../tour-stops.js";

/** @type {Panel} */
export function mountTour(context) {
  const { store, onNewModel, onNewTree } = context;
  const card = byId("tour");

  /**
   * @param {TourStop[]} stops
   * @param {number} index Outside the stops, the tour ends.
   */
  function goTo(stops, index) {
    const stop = stops[index];
    stop?.act?.();
    store.set({ tour: stop && { stops, index } });
    store.flush();
    if (!stop) return byId("start-tour").focus();
    byId("tour-next").focus({ preventScroll: true });
    for (const part of [byId(stop.at), card]) part.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} direction */
  function move(direction) {
    const { tour } = store.state;
    if (tour) goTo(tour.stops, tour.index + direction);
  }

  function start() {
    if (!isLoaded(store.state)) return;
    goTo(tourStops(store.state, context), 0);
  }

  const end = () => goTo([], 0);
  byId("start-tour").addEventListener("click", start);
  byId("tour-next").addEventListener("click", () => move(1));
  byId("tour-back").addEventListener("click", () => move(-1));
  byId("tour-close").addEventListener("click", end);
  card.addEventListener("keydown", ({ key }) => key === "Escape" && end());

  // The stops describe one model, so another one starts them afresh, and a revision rewords them.
  onNewModel(({ tree }) => {
    if (!store.state.tour) return;
    if (tree) start();
    else store.set({ tour: undefined });
  });

  onNewTree((state) => {
    const { tour } = state;
    if (tour) store.set({ tour: { ...tour, stops: tourStops(state, context) } });
  });
  store.watch(["slideshow"], ({ slideshow }) => slideshow && store.set({ tour: undefined }));

  store.watch(["tour"], ({ tour }) => {
    document.querySelector(".toured")?.classList.remove("toured");
    card.hidden = !tour;
    // The styles put the card next to its stop, in a place of its own, so that it covers nothing.
    byId("workspace").dataset.tour = tour?.stops[tour.index].at ?? "";
    if (!tour) return;
    const { stops, index } = tour;
    const stop = stops[index];
    byId("tour-title").textContent = stop.title;
    byId("tour-text").textContent = stop.text;
    byId("tour-count").textContent = `${index + 1} of ${stops.length}`;
    byId("tour-next").textContent = index + 1 < stops.length ? "Next" : "Done";
    byId("tour-back").hidden = !index;
    byId(stop.at).classList.add("toured");
  });
}
