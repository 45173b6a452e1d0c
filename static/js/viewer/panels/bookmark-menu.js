// The menu lists the timeline's marks by kind, and jumps to one.

/** @import { Panel } from "../context.js" */

import { byId, html } from "../../shared/dom.js";

const KINDS = {
  user: "Yours",
  life: "Lost lives",
  reward: "Rewards",
  close: "Close calls",
  differs: "Against the oracle",
};

/** @type {Panel} */
export function mountBookmarkMenu({ store, watch, visitMark }) {
  const jump = byId("jump", HTMLSelectElement);
  jump.addEventListener(
    "change",
    () => jump.value && visitMark(store.state.timelineMarks[+jump.value]),
  );

  watch(["timelineMarks"], ({ timelineMarks: marks }) => {
    const groups = Object.entries(KINDS).map(([kind, label]) => {
      const options = marks.flatMap((mark, i) =>
        mark.kind === kind ? [new Option(`${mark.title} · step ${mark.step}`, `${i}`)] : [],
      );
      return html("optgroup", { label }, ...options);
    });
    const prompt = new Option("Jump to a bookmark…", "");
    jump.replaceChildren(prompt, ...groups.filter((group) => group.children.length));
  });
  watch(["timelineMarks", "frame"], ({ timelineMarks: marks, frame: { step } }) => {
    if (jump.value && marks[+jump.value]?.step === step) return;
    const here = marks.findIndex((mark) => mark.step === step);
    const value = here < 0 ? "" : `${here}`;
    if (jump.value !== value) jump.value = value;
  });
}
