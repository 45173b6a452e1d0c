// The user plays the game, by the keys or by the buttons and sliders that stand for them.

/** @import { Frame, Model } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { placesOf } from "../../shared/choices.js";
import { byId, html, menuOf, rangeInput, setText } from "../../shared/dom.js";
import { spellMove } from "../../shared/format.js";
import { ARROW_KEYS, actionForKeys, controlsForKeys } from "../state/keys-to-action.js";

const KEYS_HINT = "While paused, each press plays one step. After Play, hold a key to keep moving.";

/** @type {Panel} */
export function mountManualPlay({
  store,
  player,
  watch,
  onNewModel,
  addShortcuts,
  showToast,
  isExported,
}) {
  const [button, joystick] = [byId("take-over"), byId("joystick")];
  /** @type {Set<string>} */
  const held = new Set();
  /** @type {Set<string>} A tap between two steps still counts once. */
  const tapped = new Set();
  /** @type {HTMLInputElement[]} */
  let sliders = [];
  /** @type {HTMLSelectElement[]} An action of several choices has a menu for each. */
  let menus = [];
  /** @type {(HTMLButtonElement | HTMLOptionElement)[]} Each option has one, which a mask disables. */
  let options = [];
  let lastAction = 0;
  let isStepping = false;

  const canFire = () => store.state.model?.actions.some(({ glyph }) => glyph.endsWith("•"));

  function readMove() {
    const keys = new Set([...held, ...tapped]);
    tapped.clear();
    const { actions = [], bounds = [] } = store.state.model ?? {};
    if (menus.length) return menus.map(({ selectedIndex }) => selectedIndex);
    if (bounds.length)
      return controlsForKeys(
        keys,
        bounds,
        sliders.map((slider) => slider.valueAsNumber),
      );
    lastAction = actionForKeys(keys, actions) ?? lastAction;
    return Math.min(lastAction, actions.length - 1);
  }

  /**
   * The result says why the move cannot be made, and is empty if it can.
   * @param {Frame["action"]} move
   */
  function faultOf(move) {
    const { model, frame } = store.state;
    const illegal = model && placesOf(model, move).find((place) => frame?.legal?.[place] === false);
    return illegal === undefined ? "" : `${model?.actions[illegal].name} is not legal here.`;
  }

  function toggle() {
    const { model, isManual } = store.state;
    if (isManual) return player.handBack();
    if (!model || model.images || model.recording || model.replay) return;
    tapped.clear();
    store.set({ isManual: true, userMove: "" });
  }

  /**
   * A paused game waits for the user, and goes one step for each press.
   * @param {string} key
   */
  async function tap(key) {
    tapped.add(key);
    if (store.state.isPlaying) return;
    const move = readMove();
    if (faultOf(move)) return showToast(faultOf(move));
    isStepping = true;
    await player.step(move);
    isStepping = false;
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const { key, target } = event;
    const isOurs = ARROW_KEYS.includes(key) || /^[1-9]$/.test(key) || (key === " " && canFire());
    const isTyping = /** @type {Element} */ (target).matches("[type=text], [type=number]");
    if (!store.state.isManual || !isOurs || isTyping || menus.length) return;
    event.preventDefault();
    event.stopPropagation();
    held.add(key);
    if (!(event.repeat && isStepping)) tap(key);
  }

  player.readUserMove = () => {
    const [move, { model }] = [readMove(), store.state];
    const played = faultOf(move)
      ? "Your move was not legal."
      : `You play ${model && spellMove(model, move)}.`;
    store.set({ userMove: played });
    return move;
  };
  button.addEventListener("click", toggle);
  addEventListener("keydown", press, { capture: true });
  addEventListener("keyup", (event) => {
    if (held.delete(event.key)) event.preventDefault();
  });
  addEventListener("blur", () => held.clear());
  if (!isExported)
    addShortcuts({ key: "t", label: "T", does: "Take over, or hand back", run: toggle });

  /** @param {Model} model */
  function offerMenus({ choices }) {
    options = menus.flatMap((menu) => [...menu.options]);
    const labels = choices.map(({ name }, choice) => html("label", {}, name, menus[choice]));
    const play = html("button", { type: "button", onclick: () => tap("") }, "Play this move");
    joystick.replaceChildren(...labels, play);
    byId("driving-keys").textContent = "Set each choice";
    byId("driving").textContent = "After Play, each step takes the choices as they are set.";
  }

  onNewModel(({ model }) => {
    menus = model.choices.map((own) => menuOf(own.options.map((option) => new Option(option))));
    if (menus.length) return offerMenus(model);
    byId("driving").textContent = KEYS_HINT;
    sliders = model.bounds.map(([low, high]) =>
      Object.assign(rangeInput(low, high, "any"), { value: `${(low + high) / 2}` }),
    );
    const controls = model.actions.map(({ name, glyph }, action) => {
      if (model.bounds.length) return html("label", {}, name, sliders[action]);
      // A numbered glyph would be taken for the key, which counts from 1.
      const face = glyph === `${action}` ? name : glyph;
      const control = html("button", { type: "button", title: name, ariaLabel: name }, face);
      const key = `${action + 1}`;
      control.addEventListener("pointerdown", () => held.add(key));
      control.addEventListener("click", () => tap(key));
      for (const type of ["pointerup", "pointerleave"]) {
        control.addEventListener(type, () => held.delete(key));
      }
      return control;
    });
    options = controls.filter((control) => control instanceof HTMLButtonElement);
    joystick.replaceChildren(...controls);
    const digits = model.bounds.length ? "" : ` or 1 to ${Math.min(9, model.actions.length)}`;
    byId("driving-keys").textContent = `Arrows${canFire() ? ", Space" : ""}${digits}`;
  });
  watch(["frame", "isManual"], ({ frame: { legal }, isManual }) => {
    if (isManual && legal) for (const [i, option] of options.entries()) option.disabled = !legal[i];
  });
  watch(["isManual"], ({ isManual }) => {
    joystick.hidden = !isManual;
    byId("driving").hidden = !isManual;
    setText(button, isManual ? "Hand back" : "Take over");
    button.classList.toggle("primary", isManual);
  });
}
