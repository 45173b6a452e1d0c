// A menu opens the other trees that the search kept: the best one of each size.

/** @import { CurvePoint } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { formatCount, formatScore } from "../../shared/format.js";

/** @type {Record<string, string>} */
const ROLES = { plain: "plain thresholds", faithful: "most faithful" };

/** @type {Panel} */
export function mountSearchFront({ store, watch, load, isExported }) {
  if (isExported) return;
  const front = byId("front", HTMLSelectElement);
  front.addEventListener("change", () => {
    const ref = front.value;
    front.value = "";
    if (ref) load({ ref, seed: store.state.frame?.seed, step: 0 }, store.state.isPlaying);
  });

  watch(["model", "listings"], ({ model, listings }) => {
    const [home] = model.summary.ref.split("@");
    const saved = listings?.flatMap(({ items }) => items).find(({ ref }) => ref === home);
    const points = saved?.search?.curve.filter(({ names }) => names?.length) ?? [];
    const measure = saved?.search?.measure === "agreement" ? "agrees" : "scored";
    const options = points.map((point) => {
      const isSaved = point.id === saved?.id;
      const ref = isSaved ? home : `${home}@${point.names?.[0]}`;
      const tick = point.id === store.state.modelId ? "✓ " : "";
      return new Option(tick + describePoint(point, measure, isSaved), ref);
    });
    front.hidden = options.length < 2 || Boolean(model.recording);
    options.unshift(new Option("Other sizes…", ""));
    // A list that is already right is left alone, because it may be open.
    if (options.some((option, i) => !option.isEqualNode(front.options[i])))
      front.replaceChildren(...options);
  });
}

/**
 * @param {CurvePoint} point
 * @param {string} measure
 * @param {boolean} isSaved
 */
function describePoint({ numbers, score, names }, measure, isSaved) {
  const roles = [isSaved && "chosen", ...(names ?? []).map((name) => ROLES[name])];
  const size = formatCount(numbers ?? 0, "number", "numbers");
  return [size, `${measure} ${formatScore(score)} in the search`, ...roles]
    .filter(Boolean)
    .join(" · ");
}
