// The user plays the game, by the keys or by the buttons and sliders that stand for them.

/** @import { Panel } from "../context.js" */

import { byId, html, rangeInput, setText } from "../../shared/dom.js";
import { ARROW_KEYS, actionForKeys, controlsForKeys } from "../state/keys-to-action.js";

/** @type {Panel} */
export function mountManualPlay({ store, player, watch, onNewModel, addShortcuts, isExported }) {
  const [button, joystick] = [byId("take-over"), byId("joystick")];
  /** @type {Set<string>} */
  const held = new Set();
  /** @type {Set<string>} A tap between two steps still counts once. */
  const tapped = new Set();
  /** @type {HTMLInputElement[]} */
  let sliders = [];
  let lastAction = 0;
  let isStepping = false;

  const canFire = () => store.state.model?.actions.some(({ glyph }) => glyph.endsWith("•"));

  function readMove() {
    const keys = new Set([...held, ...tapped]);
    tapped.clear();
    const { actions = [], bounds = [] } = store.state.model ?? {};
    if (bounds.length)
      return controlsForKeys(
        keys,
        bounds,
        sliders.map((slider) => slider.valueAsNumber),
      );
    lastAction = actionForKeys(keys, actions) ?? lastAction;
    return Math.min(lastAction, actions.length - 1);
  }

  function toggle() {
    const { model, isManual } = store.state;
    if (isManual) return player.handBack();
    if (!model || model.images || model.recording || model.replay) return;
    tapped.clear();
    store.set({ isManual: true });
  }

  /**
   * A paused game waits for the user, and goes one step for each press.
   * @param {string} key
   */
  async function tap(key) {
    tapped.add(key);
    if (store.state.isPlaying) return;
    isStepping = true;
    await player.step(readMove());
    isStepping = false;
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const { key, target } = event;
    const isOurs = ARROW_KEYS.includes(key) || /^[1-9]$/.test(key) || (key === " " && canFire());
    const isTyping = /** @type {Element} */ (target).matches("[type=text], [type=number]");
    if (!store.state.isManual || !isOurs || isTyping) return;
    event.preventDefault();
    event.stopPropagation();
    held.add(key);
    if (!(event.repeat && isStepping)) tap(key);
  }

  player.readUserMove = readMove;
  button.addEventListener("click", toggle);
  addEventListener("keydown", press, { capture: true });
  addEventListener("keyup", (event) => {
    if (held.delete(event.key)) event.preventDefault();
  });
  addEventListener("blur", () => held.clear());
  if (!isExported)
    addShortcuts({ key: "t", label: "T", does: "Take over, or hand back", run: toggle });

  onNewModel(({ model }) => {
    sliders = model.bounds.map(([low, high]) =>
      Object.assign(rangeInput(low, high, "any"), { value: `${(low + high) / 2}` }),
    );
    const controls = model.actions.map(({ name, glyph }, action) => {
      if (model.bounds.length) return html("label", {}, name, sliders[action]);
      const control = html("button", { type: "button", title: name, ariaLabel: name }, glyph);
      const key = `${action + 1}`;
      control.addEventListener("pointerdown", () => held.add(key));
      control.addEventListener("click", () => tap(key));
      for (const type of ["pointerup", "pointerleave"]) {
        control.addEventListener(type, () => held.delete(key));
      }
      return control;
    });
    joystick.replaceChildren(...controls);
    const digits = model.bounds.length ? "" : ` or 1 to ${Math.min(9, model.actions.length)}`;
    byId("driving-keys").textContent = `Arrows${canFire() ? ", Space" : ""}${digits}`;
  });
  watch(["isManual"], ({ isManual }) => {
    joystick.hidden = !isManual;
    byId("driving").hidden = !isManual;
    setText(button, isManual ? "Hand back" : "Take over");
    button.classList.toggle("primary", isManual);
  });
}
