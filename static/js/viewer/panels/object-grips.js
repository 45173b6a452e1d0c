// Each boxed object has a grip, by which a pointer or the arrow keys show it to the tree elsewhere.

/** @import { Grip } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, html } from "../../shared/dom.js";
import { shownSketch } from "../state/shown-sketch.js";

/** @type {Record<string, number[] | undefined>} */
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STRIDE = 4;

/** @param {number} share */
const onScreen = (share) => Math.min(1, Math.max(0, share));

/** @type {Panel} */
export function mountObjectGrips({ store, player, watch, onNewModel }) {
  const stage = byId("stage");
  /** @type {HTMLButtonElement[]} Each kind has one, and the player's stays hidden. */
  let buttons = [];
  /** @type {readonly Grip[]} */
  let grips = [];
  /** @type {Grip | undefined} The object is on its way here. */
  let wanted;

  /** @param {Grip} grip Of many places that come while the server is busy, only the last is sent. */
  async function place({ kind, x, y }) {
    const isBusy = Boolean(wanted);
    wanted = { kind, x: onScreen(x), y: onScreen(y) };
    player.pause();
    if (isBusy) return;
    try {
      for (let sent; sent !== wanted; ) {
        sent = wanted;
        const reply = await player.ask("place", sent);
        if (reply) await player.edit(reply);
      }
      store.flush();
    } finally {
      wanted = undefined;
    }
  }

  /**
   * @param {string} name
   * @param {number} kind
   */
  function gripFor(name, kind) {
    const button = html("button", {
      type: "button",
      className: "grip",
      title: `What if ${name} were elsewhere? Drag it, or use the arrow keys`,
      ariaLabel: `Move ${name} with the arrow keys`,
      hidden: true,
    });
    button.addEventListener("pointerdown", ({ pointerId }) => {
      button.setPointerCapture(pointerId);
      player.pause();
    });
    button.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
      if (!button.hasPointerCapture(pointerId)) return;
      const { left, top, width, height } = stage.getBoundingClientRect();
      place({ kind, x: (clientX - left) / width, y: (clientY - top) / height });
    });
    button.addEventListener("keydown", (event) => {
      const [move, { picture, isPlaying }] = [MOVES[event.key], store.state];
      const from = wanted ?? grips.find((grip) => grip.kind === kind);
      if (!move || !from || !picture || (isPlaying && !store.state.usesKeyboard)) return;
      event.preventDefault();
      event.stopPropagation();
      const stride = event.shiftKey ? 1 : STRIDE;
      const [x, y] = [(stride * move[0]) / picture.width, (stride * move[1]) / picture.height];
      place({ kind, x: from.x + x, y: from.y + y });
    });
    return button;
  }

  onNewModel(({ model }) => {
    buttons = (model.summary.objects ?? []).map(gripFor);
    byId("grips").replaceChildren(...buttons);
  });
  watch(["model", "frame", "node", "isManual"], (state) => {
    grips = state.model.recording || state.isManual ? [] : (shownSketch(state)?.grips ?? []);
    for (const [kind, button] of buttons.entries()) {
      const grip = grips.find((each) => each.kind === kind);
      // A move can take the path away from the object, which must not slip from the user's hand.
      const isInHand = button.matches(":active, :focus") && state.frame.meddling.held.length > 0;
      button.hidden = !grip && !isInHand;
      if (grip) Object.assign(button.style, { left: `${100 * grip.x}%`, top: `${100 * grip.y}%` });
    }
  });
}
