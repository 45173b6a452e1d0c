// "Why not": another choice, the questions that stand in its way, and a button that turns them.

/** @import { Desk } from "./desk.js" */
/** @import { Frame } from "./messages.js" */

import { byId, setText } from "./dom.js";
import { withPair } from "./edits.js";

const rival = byId("rival", HTMLSelectElement);

export class WhyNot {
  #desk;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    rival.addEventListener("change", () => this.ask(rival.value ? +rival.value : undefined));
    byId("try-rival").addEventListener("click", () => this.#turn());
  }

  get rival() {
    return rival.value ? Number(rival.value) : undefined;
  }

  /** Continuous actions cannot be listed, so there the choices are the leaves. */
  open() {
    const { tree } = this.#desk;
    if (!tree) return;
    const names = tree.isContinuous
      ? tree.values.map((_, leaf) => tree.title(tree.inner + leaf))
      : tree.model.actions.map(({ name, glyph }) => (name === glyph ? name : `${glyph} ${name}`));
    const prompt = `another ${tree.isContinuous ? "leaf" : tree.model.images ? "answer" : "move"}…`;
    rival.replaceChildren(new Option(prompt, ""), ...names.map((n, i) => new Option(n, `${i}`)));
  }

  /** @param {number | undefined} choice */
  ask(choice) {
    rival.value = `${choice ?? ""}`;
    return this.#desk.player.watch({ rival: choice ?? null });
  }

  /** @param {Frame} frame */
  show({ why_not }) {
    setText(byId("why-not"), why_not?.sentence ?? "");
    byId("try-rival").hidden =
      !why_not?.turns.length || Boolean(this.#desk.player.now?.model.recording);
  }

  #turn() {
    const { player } = this.#desk;
    if (!player.now?.frame.why_not) return;
    const { model, frame } = player.now;
    let { forced } = frame.meddling;
    for (const [node, right] of frame.why_not?.turns ?? []) forced = withPair(forced, node, right);
    player.pause();
    player.edit({ forced, mode: model.mode === "hard" ? null : "hard" });
    rival.focus();
  }
}
