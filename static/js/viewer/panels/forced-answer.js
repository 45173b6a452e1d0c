// The user can force a question's answer.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { withPair } from "../../shared/edits.js";

/** The radio buttons stand for these answers, in order. */
const ANSWERS = [undefined, false, true];

/** @type {Panel} */
export function mountForcedAnswer({ store, player, watch, selectNode }) {
  const question = byId("forced-question", HTMLSelectElement);
  const radios = [...byId("forcing").querySelectorAll("input")];

  question.addEventListener("change", () => selectNode(question.selectedIndex));
  radios.forEach((radio, index) => {
    radio.addEventListener("change", () => {
      const { activeEdits, forcedQuestion } = store.state;
      player.edit({ forced: withPair(activeEdits.forced, forcedQuestion, ANSWERS[index]) });
    });
  });

  watch(["tree"], ({ tree }) => {
    byId("forcing").hidden = !tree?.inner;
    question.replaceChildren(...(tree?.bias ?? []).map((_, n) => new Option(tree?.fullTitle(n))));
  });
  watch(["tree", "activeEdits", "forcedQuestion"], ({ tree, activeEdits, forcedQuestion }) => {
    question.selectedIndex = forcedQuestion;
    const answer = activeEdits.forced.find(([node]) => node === forcedQuestion)?.[1];
    radios[ANSWERS.indexOf(answer)].checked = true;
    byId("force-left").textContent = tree?.answer(false) ?? "";
    byId("force-right").textContent = tree?.answer(true) ?? "";
  });
}
