// Erasing a part of the picture, by pointer or by keys.

/** @import { Pixels } from "./messages.js" */
/** @import { Player } from "./player.js" */

import { byId } from "./dom.js";

const RADIUS = 0.06;
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [stage, tip, toggle] = ["stage", "brush-tip", "brush"].map((id) => byId(id));

export class Brush {
  #player;
  /** @type {Set<number> | undefined} The cells of the stroke that is being made, and those before. */
  #stroke;
  /** Where it is, as shares of the picture. */
  #place = [0.5, 0.5];

  /** @param {Player} player */
  constructor(player) {
    this.#player = player;
    toggle.addEventListener("click", () => this.lift(toggle.ariaPressed === "true"));
    stage.addEventListener("pointerdown", (event) => {
      if (tip.hidden) return;
      stage.setPointerCapture(event.pointerId);
      this.#point(event);
      this.#stroke = new Set(player.now?.frame.meddling.erased);
      this.#point(event);
    });
    stage.addEventListener("pointermove", (event) => tip.hidden || this.#point(event));
    stage.addEventListener("lostpointercapture", () => (this.#stroke = undefined));
    tip.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {boolean} isLifted */
  lift(isLifted) {
    toggle.ariaPressed = `${!isLifted}`;
    tip.hidden = isLifted;
    stage.classList.toggle("brushing", !isLifted);
    if (isLifted) return;
    this.#player.pause();
    this.#moveTo(this.#place);
    tip.focus();
  }

  /** @param {PointerEvent} event */
  #point({ clientX, clientY }) {
    const { left, top, width, height } = stage.getBoundingClientRect();
    const [from, to] = [this.#place, [(clientX - left) / width, (clientY - top) / height]];
    this.#moveTo(to);
    // A quick stroke has few events, and must leave no gaps.
    const dabs = Math.floor(Math.hypot(to[0] - from[0], to[1] - from[1]) / RADIUS);
    for (let dab = 0; this.#stroke && dab <= dabs; dab += 1) {
      this.#erase(
        this.#stroke,
        to.map((end, i) => end + ((from[i] - end) * dab) / (dabs + 1)),
      );
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const move = Reflect.get(MOVES, event.key);
    if (move) this.#moveTo(this.#place.map((share, i) => share + RADIUS * move[i]));
    else if (event.key === "Enter" || event.key === " ") {
      this.#erase(new Set(this.#player.now?.frame.meddling.erased), this.#place);
    } else if (event.key === "Escape") {
      this.lift(true);
      toggle.focus();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {number[]} place */
  #moveTo(place) {
    this.#place = place.map((share) => Math.min(1, Math.max(0, share)));
    const [left, top] = this.#place.map((share) => `${100 * share}%`);
    Object.assign(tip.style, { left, top });
  }

  /**
   * @param {Set<number>} cells
   * @param {number[]} place
   */
  #erase(cells, place) {
    const pixels = this.#player.now?.model.pixels;
    if (!pixels) return;
    for (const cell of cellsAround(pixels, place)) cells.add(cell);
    this.#player.edit({ erased: [...cells].sort((a, b) => a - b) });
  }
}

/**
 * @param {Pixels} view
 * @param {number[]} place
 */
function* cellsAround({ shape: [, rows, columns], screen }, [x, y]) {
  for (let cell = 0; cell < rows * columns; cell += 1) {
    const down = (Math.floor(cell / columns) + 0.5) / rows;
    const own = (screen.top + down * (screen.bottom - screen.top)) / screen.height;
    if (Math.hypot(((cell % columns) + 0.5) / columns - x, own - y) <= RADIUS) yield cell;
  }
}
