// Playing the game oneself: by the keys, or by the buttons and sliders that stand for them.

/** @import { Model } from "./messages.js" */
/** @import { Player } from "./player.js" */

import { byId, html, setText, slider } from "./dom.js";

const GLYPHS = [
  ["↖", "↑", "↗"],
  ["←", "", "→"],
  ["↙", "↓", "↘"],
];
const TURNS = { "←": "↺", "→": "↻" };
const STICK = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
const pad = byId("joystick");

export class Takeover {
  #player;
  /** @type {Model | undefined} */
  #model;
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Set<string>} A tap between two steps still counts once. */
  #tapped = new Set();
  /** @type {HTMLInputElement[]} */
  #sliders = [];
  #lastAction = 0;
  #isStepping = false;

  /** @param {Player} player */
  constructor(player) {
    this.#player = player;
    byId("take-over").addEventListener("click", () => this.toggle());
    addEventListener("keydown", (event) => this.#press(event), { capture: true });
    addEventListener("keyup", (event) => {
      if (this.#held.delete(event.key)) event.preventDefault();
    });
    addEventListener("blur", () => this.#held.clear());
  }

  /** @param {Model} model */
  open(model) {
    this.#model = model;
    this.#player.driver = undefined;
    this.#sliders = model.bounds.map(([low, high]) =>
      Object.assign(slider(low, high, "any"), { value: `${(low + high) / 2}` }),
    );
    const controls = model.actions.map(({ name, glyph }, action) => {
      if (model.bounds.length) return html("label", {}, name, this.#sliders[action]);
      const button = html("button", { type: "button", title: name, ariaLabel: name }, glyph);
      const key = `${action + 1}`;
      button.addEventListener("pointerdown", () => this.#held.add(key));
      button.addEventListener("click", () => this.#tap(key));
      for (const type of ["pointerup", "pointerleave"]) {
        button.addEventListener(type, () => this.#held.delete(key));
      }
      return button;
    });
    pad.replaceChildren(...controls);
    const digits = model.bounds.length ? "" : ` or 1 to ${Math.min(9, model.actions.length)}`;
    byId("driving-keys").textContent = `Arrows${this.#fires ? ", Space" : ""}${digits}`;
  }

  show() {
    if (this.#player.now?.frame.over) this.#player.driver = undefined;
    const isDriving = Boolean(this.#player.driver);
    pad.hidden = !isDriving;
    byId("driving").hidden = !isDriving;
    setText(byId("take-over"), isDriving ? "Hand back" : "Take over");
    byId("take-over").classList.toggle("primary", isDriving);
  }

  toggle() {
    const player = this.#player;
    const { model } = player.now ?? {};
    if (player.driver) return this.handBack();
    if (!model || model.images || model.recording || model.replay) return;
    this.#tapped.clear();
    player.driver = () => this.#action();
    this.show();
  }

  async handBack() {
    if (!this.#player.driver) return;
    this.#player.driver = undefined;
    await this.#player.edit({ action: null });
  }

  get #fires() {
    return Boolean(this.#model?.actions.some(({ glyph }) => glyph.endsWith("•")));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key, target } = event;
    const isOurs = STICK.includes(key) || /^[1-9]$/.test(key) || (key === " " && this.#fires);
    const isTyping = /** @type {Element} */ (target).matches("[type=text], [type=number]");
    if (!this.#player.driver || !isOurs || isTyping) return;
    event.preventDefault();
    event.stopPropagation();
    this.#held.add(key);
    if (!(event.repeat && this.#isStepping)) this.#tap(key);
  }

  /**
   * A paused game waits for the user, and goes one step for each press.
   * @param {string} key
   */
  async #tap(key) {
    this.#tapped.add(key);
    if (this.#player.playing) return;
    this.#isStepping = true;
    await this.#player.step(this.#action());
    this.#isStepping = false;
  }

  #action() {
    const keys = new Set([...this.#held, ...this.#tapped]);
    this.#tapped.clear();
    const [left, right, up, down] = STICK.map((key) => Number(keys.has(key)));
    const { actions = [], bounds = [] } = this.#model ?? {};
    if (bounds.length) {
      const pushes = bounds.length > 1 ? [up - down, right - left] : [right - left];
      return bounds.map((ends, i) =>
        pushes[i] ? ends[Number(pushes[i] > 0)] : this.#sliders[i].valueAsNumber,
      );
    }
    const numbered = actions.findIndex((_, action) => keys.has(`${action + 1}`));
    const [row, column] = [1 + down - up, 1 + right - left];
    const turn = Reflect.get(TURNS, GLYPHS[1][column]);
    const ways = [GLYPHS[row][column], GLYPHS[1][column], GLYPHS[row][1], turn].filter(Boolean);
    // What the game lacks gives way to the nearest that it has.
    const firing = keys.has(" ") ? [...ways, ""].map((way) => `${way}•`) : [];
    const found = [...firing, ...ways, "○"].map((way) => actions.findIndex((a) => a.glyph === way));
    this.#lastAction = [numbered, ...found].find((action) => action >= 0) ?? this.#lastAction;
    return Math.min(this.#lastAction, actions.length - 1);
  }
}
