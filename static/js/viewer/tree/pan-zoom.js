// The user can pan and zoom the tree within its panel.

import { select, zoom, zoomIdentity, zoomTransform } from "../../../vendor/d3.js";

/** @typedef {{left: number, right: number, top: number, bottom: number}} Bounds */

const PADDING = 16;
const LARGEST_FIT = 1.6;
const HANDS_OFF_MS = 2500;

export class PanZoom {
  #panel;
  #zoom;
  #touchedAt = Number.NEGATIVE_INFINITY;
  /** @type {Bounds | undefined} This was fitted last. A move by the user clears it. */
  #fitted;

  /**
   * @param {HTMLElement} panel
   * @param {Element[]} layers
   */
  constructor(panel, layers) {
    this.#panel = panel;
    this.#zoom = /** @type {typeof zoom<HTMLElement, unknown>} */ (zoom)()
      .scaleExtent([0.01, 5])
      .on("zoom", ({ transform, sourceEvent }) => {
        for (const layer of layers) layer.setAttribute("transform", `${transform}`);
        if (sourceEvent) this.#touch();
      });
    select(panel).call(this.#zoom).on("dblclick.zoom", null);
    new ResizeObserver(() => this.#fitted && this.fit(this.#fitted)).observe(panel);
  }

  get isFitted() {
    return this.#fitted !== undefined;
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.#touch();
    this.#zoom.scaleBy(select(this.#panel), factor);
  }

  /** @param {Bounds} bounds */
  fit(bounds) {
    const { left, right, top, bottom } = bounds;
    const { clientWidth: width, clientHeight: height } = this.#panel;
    if (!width) return;
    const scale = Math.min(
      (width - 2 * PADDING) / (right - left),
      (height - 2 * PADDING) / (bottom - top),
      LARGEST_FIT,
    );
    const view = zoomIdentity
      .translate(width / 2, height / 2)
      .scale(scale)
      .translate(-(left + right) / 2, -(top + bottom) / 2);
    this.#zoom.transform(select(this.#panel), view);
    this.#fitted = bounds;
  }

  /**
   * The view pans just enough to show `bounds`, unless the user is moving the tree.
   * @param {Bounds} bounds
   */
  reveal({ left, right, top, bottom }) {
    if (this.#fitted || performance.now() - this.#touchedAt < HANDS_OFF_MS) return;
    const view = zoomTransform(this.#panel);
    const x = shortfall(view.applyX(left), view.applyX(right), this.#panel.clientWidth);
    const y = shortfall(view.applyY(top), view.applyY(bottom), this.#panel.clientHeight);
    if (x || y) this.#zoom.translateBy(select(this.#panel), x / view.k, y / view.k);
  }

  #touch() {
    this.#fitted = undefined;
    this.#touchedAt = performance.now();
  }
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
