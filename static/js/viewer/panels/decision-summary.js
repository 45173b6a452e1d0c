// A sentence gives the reason for each move, and a line gives its complexity.

/** @import { Panel } from "../context.js" */

import { byId, setText } from "../../shared/dom.js";
import { describeComplexity } from "../descriptions.js";

/** @type {Panel} */
export function mountDecisionSummary({ watch }) {
  watch(["model", "frame"], ({ model, frame: { sentence, route } }) => {
    const { complexity } = model.summary;
    setText(byId("sentence"), sentence);
    if (route && complexity) setText(byId("complexity"), describeComplexity(complexity, route));
  });
}
