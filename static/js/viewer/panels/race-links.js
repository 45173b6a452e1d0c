// The links to the race take the model and the seed on screen along.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { isChanged } from "../state/drafting.js";

/** @type {Panel} */
export function mountRaceLinks({ watch }) {
  const links = [byId("race-it"), ...document.querySelectorAll('nav a[href="/race"]')];

  watch(["model", "frame"], ({ model, frame }) => {
    const { summary, replay, recording } = model;
    const canRace =
      summary.env && !replay && !isChanged(model) && recording?.has_original !== false;
    const query = new URLSearchParams({ left: summary.ref, seed: `${frame.seed}` });
    const href = canRace ? `/race?${query}` : "/race";
    for (const link of links)
      if (link.getAttribute("href") !== href) link.setAttribute("href", href);
  });
}
