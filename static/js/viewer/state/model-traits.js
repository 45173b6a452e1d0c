// A model's traits decide which parts of the page it has. The markup names them in `data-for`.

/** @import { Model } from "../../shared/messages.js" */

import { isChanged } from "./drafting.js";

/**
 * @param {Model} model
 * @param {boolean} isExported
 */
export function traitsOf(model, isExported) {
  const { summary, pixels, images, recording, replay, forms } = model;
  const traits = [
    summary.kind,
    pixels ? "pixels" : "features",
    summary.objects && "objects",
    images ? "images" : "game",
    recording ? "recorded" : "live",
    recording?.has_original && "original",
    !isExported && "served",
    !replay && "playable",
    pixels?.player && "following",
    forms && "rules",
    isChanged(model) ? "draft" : "stored",
    summary.oracle && !recording && "judged",
  ];
  return traits.filter((trait) => typeof trait === "string");
}

/**
 * @param {string[]} traits
 * @param {string | null} needs Spaces separate the traits that are needed.
 */
export const hasTraits = (traits, needs) =>
  !needs || needs.split(" ").every((trait) => traits.includes(trait));
