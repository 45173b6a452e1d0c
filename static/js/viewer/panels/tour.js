// The tour is a short walk through the page, on whatever model is playing.

/** @import { Panel } from "../context.js" */
/** @import { TourStop } from "../tour-stops.js" */

import { byId } from "../../shared/dom.js";
import { isLoaded } from "../state/viewer-state.js";
import { tourStops } from "../tour-stops.js";

const GAP = 12;

/** @type {Panel} */
export function mountTour(context) {
  const { store } = context;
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
    if (stop) byId("tour-next").focus({ preventScroll: true });
    else byId("start-tour").focus();
  }

  /** @param {number} direction */
  function move(direction) {
    const { tour } = store.state;
    if (tour) goTo(tour.stops, tour.index + direction);
  }

  const end = () => goTo([], 0);
  byId("start-tour").addEventListener("click", () => {
    if (!isLoaded(store.state)) return;
    goTo(
      tourStops(store.state, context).filter(({ at }) => byId(at).checkVisibility()),
      0,
    );
  });
  byId("tour-next").addEventListener("click", () => move(1));
  byId("tour-back").addEventListener("click", () => move(-1));
  byId("tour-close").addEventListener("click", end);
  card.addEventListener("keydown", ({ key }) => key === "Escape" && end());

  store.watch(["tour"], ({ tour }) => {
    document.querySelector(".toured")?.classList.remove("toured");
    card.hidden = !tour;
    if (!tour) return;
    const { stops, index } = tour;
    const stop = stops[index];
    byId("tour-title").textContent = stop.title;
    byId("tour-text").textContent = stop.text;
    byId("tour-count").textContent = `${index + 1} of ${stops.length}`;
    byId("tour-next").textContent = index + 1 < stops.length ? "Next" : "Done";
    byId("tour-back").hidden = !index;
    const target = byId(stop.at);
    target.classList.add("toured");
    target.scrollIntoView({ block: "start" });
    placeBeside(card, target.getBoundingClientRect());
  });
}

/**
 * The card stands to one side if there is room, and else at the foot of the window.
 * @param {HTMLElement} card
 * @param {DOMRect} target
 */
function placeBeside(card, { left, right, top }) {
  const { offsetWidth: width, offsetHeight: height } = card;
  const x = [right + GAP, left - width - GAP].find((at) => at > 0 && at + width < innerWidth);
  const lowest = innerHeight - height - GAP;
  // To the right, the top of the window is the game's.
  const y = x === undefined || x > right ? lowest : Math.min(top, lowest);
  card.style.translate = `${x ?? (innerWidth - width) / 2}px ${y}px`;
}
