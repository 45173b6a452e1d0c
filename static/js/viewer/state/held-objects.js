/** @import { Interventions, Model } from "../../shared/messages.js" */

/**
 * An object that was dragged has all its features held, and they count as one change.
 * @param {Model} model
 * @param {Interventions["held"]} held
 * @returns {{text: string, without: Interventions["held"]}[]}
 */
export function heldChanges({ summary, features, feature_kinds }, held) {
  const heldFeatures = new Set(held.map(([feature]) => feature));
  /** @param {number} feature */
  function textOf(feature) {
    const name = summary.objects?.[feature_kinds[feature]];
    const isMoved =
      name &&
      feature_kinds.every((kind, i) => kind !== feature_kinds[feature] || heldFeatures.has(i));
    return isMoved
      ? `${name} is moved`
      : `${features[feature].group ?? features[feature].name} is held`;
  }
  return [...new Set([...heldFeatures].map(textOf))].map((text) => ({
    text,
    without: held.filter(([feature]) => textOf(feature) !== text),
  }));
}
