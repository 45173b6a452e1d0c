// The "What if" panel: forced answers, held features, the mode, and undoing each.

/** @import { Desk } from "./desk.js" */
/** @import { Frame, Meddling, Model } from "./messages.js" */

import { byId, html, slider as makeSlider, setText } from "./dom.js";
import { same, UNTOUCHED, withPair } from "./edits.js";
import { spellAbout, spellFeature, spellMove } from "./wording.js";

const [question, mode] = ["forced-question", "mode"].map((id) => byId(id, HTMLSelectElement));
const answers = [...byId("forcing").querySelectorAll("input")];

export class WhatIf {
  #desk;
  /** @type {{slider: HTMLInputElement, value: HTMLElement}[]} */
  #features = [];
  /** @type {unknown} */
  #listed;
  /** @type {HTMLInputElement | undefined} */
  #dragged;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    const { player } = desk;
    question.addEventListener("change", () => desk.select(question.selectedIndex));
    mode.addEventListener("change", () => {
      player.edit({ mode: mode.value === player.now?.model.mode ? null : mode.value });
    });
    answers.forEach((radio, index) => {
      radio.addEventListener("change", () => {
        const answer = [undefined, false, true][index];
        player.edit({ forced: withPair(this.#meddling.forced, question.selectedIndex, answer) });
      });
    });
    addEventListener("pointerup", () => (this.#dragged = undefined));
  }

  get #meddling() {
    return this.#desk.player.now?.frame.meddling ?? UNTOUCHED;
  }

  /** @param {Model} model */
  open(model) {
    const { tree, player } = this.#desk;
    this.#listed = undefined;
    mode.replaceChildren(...model.modes.map((name) => new Option(name)));
    this.retitle();
    byId("forcing").hidden = !tree?.inner;
    this.#features = (tree?.rules?.ranges ?? []).map(([low, , high], feature) => {
      const room = 0.25 * (high - low) || 1;
      const slider = makeSlider(low - room, high + room, (high - low + 2 * room) / 200);
      slider.addEventListener("pointerdown", () => (this.#dragged = slider));
      slider.addEventListener("input", () => {
        const value = Number(slider.valueAsNumber.toPrecision(4));
        player.pause();
        player.edit({ held: withPair(this.#meddling.held, feature, value) });
      });
      return { slider, value: html("span", { ariaHidden: "true" }) };
    });
    const rows = this.#features.map(({ slider, value }, i) =>
      html("label", {}, html("span", {}, spellFeature(model.features[i])), slider, value),
    );
    byId("held").replaceChildren(...rows);
  }

  retitle() {
    const { tree } = this.#desk;
    question.replaceChildren(...(tree?.bias ?? []).map((_, n) => new Option(tree?.fullTitle(n))));
  }

  /**
   * @param {Model} model
   * @param {Frame} frame
   * @param {boolean} isOpen
   */
  show(model, { meddling, state }, isOpen) {
    const { tree, node } = this.#desk;
    if (tree && node !== undefined && !tree.isLeaf(node)) question.selectedIndex = node;
    // Controls follow the server's word only when it changes, or they would undo a click.
    const listed = [meddling, question.selectedIndex, model.marks.names];
    if (!same(listed, this.#listed)) {
      this.#listed = listed;
      this.#list(model, meddling);
    }
    if (!isOpen) return;
    this.#features.forEach(({ slider, value }, feature) => {
      const isHeld = meddling.held.some(([held]) => held === feature);
      const isMoving = slider === this.#dragged || (isHeld && slider === document.activeElement);
      if (!isMoving) slider.value = `${state[feature]}`;
      value.classList.toggle("held", isHeld);
      setText(value, spellAbout(state[feature], tree?.spread[feature]));
    });
  }

  /**
   * @param {Model} model
   * @param {Meddling} meddling
   */
  #list(model, meddling) {
    const { tree, player } = this.#desk;
    const { action, forced, erased, held } = meddling;
    const asked = question.selectedIndex;
    const answer = forced.find(([node]) => node === asked)?.[1];
    answers[[undefined, false, true].indexOf(answer)].checked = true;
    byId("force-left").textContent = tree?.answer(asked, false) ?? "";
    byId("force-right").textContent = tree?.answer(asked, true) ?? "";
    mode.value = meddling.mode ?? model.mode;

    /** @type {(text: string, undo: Partial<Meddling>) => HTMLElement} */
    const chip = (text, undo) => {
      const onclick = () => {
        player.edit(undo);
        byId("if-tab").focus();
      };
      const disabled = Boolean(model.recording);
      return html("button", { ariaLabel: `Undo: ${text}`, title: "Undo", onclick, disabled }, text);
    };
    const chips = [
      action !== null &&
        !player.driver &&
        chip(`You play ${spellMove(model, action)}`, { action: null }),
      meddling.mode && chip(`Mode ${meddling.mode}`, { mode: null }),
      erased.length > 0 && chip("Part of the picture is erased", { erased: [] }),
      ...forced.map(([node, right]) =>
        chip(`${tree?.title(node)} must say ${tree?.answer(node, right)}`, {
          forced: withPair(forced, node, undefined),
        }),
      ),
      ...held.map(([feature]) =>
        chip(`${model.features[feature].name} is held`, {
          held: withPair(held, feature, undefined),
        }),
      ),
    ];
    byId("changes").replaceChildren(...chips.filter((each) => each instanceof Element));
  }
}
