// "Why not" names the questions that stand in the way of another choice, and can force them.

/** @import { Panel } from "../context.js" */

import { byId, chosenNumber, setText } from "../../shared/dom.js";
import { withPair } from "../../shared/edits.js";

/** @type {Panel} */
export function mountWhyNot({ store, player, watch, onNewTree }) {
  const rival = byId("rival", HTMLSelectElement);
  rival.addEventListener("change", () => store.set({ rival: chosenNumber(rival) }));
  byId("try-rival").addEventListener("click", () => {
    const { model, frame } = store.state;
    if (!model || !frame?.why_not) return;
    let { forced } = frame.meddling;
    for (const [node, right] of frame.why_not.turns) forced = withPair(forced, node, right);
    // The tree is to make this move, which it cannot while the user makes one in its place.
    player.handBack();
    player.pause();
    player.edit({ action: null, forced, mode: model.mode === "hard" ? null : "hard" });
    rival.focus();
  });

  onNewTree(({ tree }) => {
    if (!tree) return;
    // Continuous actions cannot be listed, so there the choices are the leaves.
    const names = tree.isContinuous
      ? tree.values.map((_, leaf) => tree.title(tree.inner + leaf))
      : tree.model.actions.map(({ name, glyph }) =>
          name === glyph || tree.hasChoices ? name : `${glyph} ${name}`,
        );
    const prompt = `another ${tree.isContinuous ? "leaf" : tree.model.images ? "answer" : "move"}…`;
    rival.replaceChildren(new Option(prompt, ""), ...names.map((n, i) => new Option(n, `${i}`)));
  });
  watch(["rival"], (state) => {
    rival.value = `${state.rival ?? ""}`;
    player.setExtras({ rival: state.rival ?? null });
  });
  watch(["model", "frame"], ({ model, frame: { why_not } }) => {
    setText(byId("why-not"), why_not?.sentence ?? "");
    byId("try-rival").hidden = !why_not?.turns.length || Boolean(model.recording);
  });
}
