// A sentence gives the reason for each move, and a line gives its complexity.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { isTurnBased } from "../../shared/pace.js";
import { describeComplexity } from "../descriptions.js";

/** @type {Panel} */
export function mountDecisionSummary({ watch }) {
  watch(["model", "frame"], ({ model, frame: { sentence, route, over } }) => {
    const { complexity } = model.summary;
    setText(byId("sentence"), over && isTurnBased(model) ? "The game is over." : sentence);
    if (route && complexity) setText(byId("complexity"), describeComplexity(complexity, route));
  });
}
