// The brush hides a part of the picture from the tree, by pointer or by keys.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";
import { BRUSH_RADIUS, cellsUnderBrush } from "../state/brush-cells.js";

/** @type {Record<string, number[] | undefined>} */
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {Panel} */
export function mountEraserBrush({ store, player, watch }) {
  const [stage, tip, toggle] = ["stage", "brush-tip", "brush"].map((id) => byId(id));
  /** @type {Set<number> | undefined} A stroke holds its own cells, and those erased before it. */
  let stroke;
  /** The brush's x and y are shares of the picture. */
  let place = [0.5, 0.5];

  const erasedCells = () => new Set(store.state.activeEdits.erased);

  /** @param {number[]} to */
  function moveTo(to) {
    place = to.map((share) => Math.min(1, Math.max(0, share)));
    const [left, top] = place.map((share) => `${100 * share}%`);
    Object.assign(tip.style, { left, top });
  }

  /**
   * @param {Set<number>} cells
   * @param {number[]} at
   */
  function erase(cells, at) {
    const pixels = store.state.model?.pixels;
    if (!pixels) return;
    for (const cell of cellsUnderBrush(pixels, at)) cells.add(cell);
    player.edit({ erased: [...cells].sort((a, b) => a - b) });
  }

  /** @param {PointerEvent} event */
  function point({ clientX, clientY }) {
    const { left, top, width, height } = stage.getBoundingClientRect();
    const [from, to] = [place, [(clientX - left) / width, (clientY - top) / height]];
    moveTo(to);
    // A quick stroke has few events, and must leave no gaps.
    const dabs = Math.floor(Math.hypot(to[0] - from[0], to[1] - from[1]) / BRUSH_RADIUS);
    for (let dab = 0; stroke && dab <= dabs; dab += 1) {
      erase(
        stroke,
        to.map((end, i) => end + ((from[i] - end) * dab) / (dabs + 1)),
      );
    }
  }

  toggle.addEventListener("click", () => {
    store.set({ isErasing: !store.state.isErasing });
    if (!store.state.isErasing) return;
    player.pause();
    moveTo(place);
    store.flush();
    tip.focus();
  });
  stage.addEventListener("pointerdown", (event) => {
    if (!store.state.isErasing) return;
    stage.setPointerCapture(event.pointerId);
    point(event);
    stroke = erasedCells();
    point(event);
  });
  stage.addEventListener("pointermove", (event) => store.state.isErasing && point(event));
  stage.addEventListener("lostpointercapture", () => (stroke = undefined));
  tip.addEventListener("keydown", (event) => {
    const move = MOVES[event.key];
    if (move) moveTo(place.map((share, i) => share + BRUSH_RADIUS * move[i]));
    else if (event.key === "Enter" || event.key === " ") erase(erasedCells(), place);
    else if (event.key === "Escape") {
      store.set({ isErasing: false });
      toggle.focus();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });

  watch(["isErasing"], ({ isErasing }) => {
    toggle.ariaPressed = `${isErasing}`;
    tip.hidden = !isErasing;
    stage.classList.toggle("brushing", isErasing);
  });
}
