// The user can pan and zoom the tree within its panel.

import { select, zoom, zoomIdentity, zoomTransform } from "../../../vendor/d3.js";
import { LARGEST_SCALE, PADDING } from "./arrangement.js";

/** @typedef {{left: number, right: number, top: number, bottom: number}} Bounds */

const HANDS_OFF_MS = 2500;

export class PanZoom {
  #panel;
  #zoom;
  #touchedAt = Number.NEGATIVE_INFINITY;
  /** @type {Bounds} These hold the whole tree. */
  bounds = { left: 0, right: 1, top: 0, bottom: 1 };

  /**
   * @param {HTMLElement} panel
   * @param {Element[]} layers
   */
  constructor(panel, layers) {
    this.#panel = panel;
    this.#zoom = /** @type {typeof zoom<HTMLElement, unknown>} */ (zoom)()
      .scaleExtent([0.01, 5])
      .filter(isMeantForTree)
      .on("zoom", ({ transform, sourceEvent }) => {
        for (const layer of layers) layer.setAttribute("transform", `${transform}`);
        if (sourceEvent) this.#touch();
      });
    select(panel).call(this.#zoom).on("dblclick.zoom", null);
  }

  /** The view shows the whole tree until the user moves it. */
  get isFitted() {
    return !this.#panel.classList.contains("moved");
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.#touch();
    this.#zoom.scaleBy(select(this.#panel), factor);
  }

  fit() {
    this.#panel.classList.remove("moved");
    const { left, right, top, bottom } = this.bounds;
    const { clientWidth: width, clientHeight: height } = this.#panel;
    if (!width) return;
    const scale = Math.min(
      (width - 2 * PADDING) / (right - left),
      (height - 2 * PADDING) / (bottom - top),
      LARGEST_SCALE,
    );
    const view = zoomIdentity
      .translate(width / 2, height / 2)
      .scale(scale)
      .translate(-(left + right) / 2, -(top + bottom) / 2);
    this.#zoom.transform(select(this.#panel), view);
  }

  /**
   * The view pans just enough to show `bounds`, unless the user is moving the tree.
   * @param {Bounds} bounds
   */
  reveal({ left, right, top, bottom }) {
    if (this.isFitted || performance.now() - this.#touchedAt < HANDS_OFF_MS) return;
    const view = zoomTransform(this.#panel);
    const x = shortfall(view.applyX(left), view.applyX(right), this.#panel.clientWidth);
    const y = shortfall(view.applyY(top), view.applyY(bottom), this.#panel.clientHeight);
    if (x || y) this.#zoom.translateBy(select(this.#panel), x / view.k, y / view.k);
  }

  #touch() {
    this.#panel.classList.add("moved");
    this.#touchedAt = performance.now();
  }
}

/**
 * One finger scrolls the page, and so does the wheel where the page is longer than its window.
 * Two fingers, Ctrl with the wheel, and the mouse's first button move the tree.
 * @param {MouseEvent | TouchEvent} event
 */
function isMeantForTree(event) {
  if ("touches" in event) return event.touches.length > 1;
  if (event.type !== "wheel") return !event.button && !event.ctrlKey;
  return event.ctrlKey || document.documentElement.scrollHeight <= innerHeight;
}

/**
 * The span from `start` to `end` must move this far to lie inside the panel.
 * @param {number} start
 * @param {number} end
 * @param {number} room
 */
function shortfall(start, end, room) {
  return Math.max(0, PADDING - start) || Math.min(0, room - PADDING - end);
}
