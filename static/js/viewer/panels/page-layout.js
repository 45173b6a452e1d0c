// Which parts of the viewer a model needs, and the headings that name it.

/** @import { Model } from "./messages.js" */

import { playback } from "./connection.js";
import { byId } from "./dom.js";
import { leaveHiddenTab } from "./tabs.js";
import { describeModel } from "./wording.js";

/**
 * An element shows if the model has every trait in its `data-for`.
 * @param {Model} model
 */
export function layOutFor(model) {
  const { summary, pixels, images, recording, replay } = model;
  const traits = [
    summary.kind,
    pixels ? "pixels" : "features",
    images ? "images" : "game",
    recording ? "recorded" : "live",
    recording?.has_original && "original",
    !playback && "served",
    !replay && "playable",
    pixels?.player && "following",
    summary.oracle && !recording && "judged",
  ];
  byId("waiting").hidden = true;
  byId("workspace").hidden = false;
  for (const part of document.querySelectorAll("[data-for]")) {
    const needs = part.getAttribute("data-for")?.split(" ");
    part.toggleAttribute("hidden", !needs?.every((trait) => traits.includes(trait)));
  }
  leaveHiddenTab();
  document.title = `${recording?.saved.title || summary.game} · Graybox`;
  const by = `${images ? "read" : "played"} by ${model.tree ? "a tree" : "its oracle"}`;
  byId("title").textContent = `${summary.game}, ${by}`;
  byId("subtitle").textContent = describeModel(model);
  byId("screens").classList.toggle("pair", Boolean(images && !recording));
  byId("workspace").dataset.sees = images ? "images" : pixels ? "atari" : "features";
  byId("replay").hidden = !replay;
  byId("replay").textContent = `This steps through stored play. ${replay}`;
  byId("recording-title").textContent = recording?.saved.title ?? "";
  byId("seed", HTMLInputElement).disabled = Boolean(recording);
  const race = new URLSearchParams({ left: summary.ref });
  byId("race-it", HTMLAnchorElement).href = `/race?${race}`;
}
