// A sketch layer shows the shapes with which the server has drawn questions on a game.

/** @import { Sketch } from "./messages.js" */

import { setText, svg } from "./dom.js";

const TAG_HEIGHT = 20;

export class SketchLayer {
  #strokes = svg("g", {});
  #tags = svg("g", {});

  /** @param {Element} canvas The layer lies over this canvas, which shows the game. */
  constructor(canvas) {
    const frame = { class: "sketch", viewBox: "0 0 480 360", "aria-hidden": "true" };
    canvas.after(svg("svg", frame, this.#strokes, this.#tags));
  }

  /** @param {Sketch | null | undefined} sketch */
  show(sketch) {
    const { strokes = [], tags = [] } = sketch ?? {};
    const paths = childrenOf(this.#strokes, strokes.length, () => svg("path", {}));
    for (const [i, { role, path }] of strokes.entries()) update(paths[i], { class: role, d: path });
    const plates = childrenOf(this.#tags, tags.length, blankTag);
    for (const [i, { role, text, x, y, width }] of tags.entries()) {
      update(plates[i], { class: role, transform: `translate(${x} ${y})` });
      update(plates[i].children[0], { x: `${-width / 2}`, width: `${width}` });
      setText(plates[i].children[1], text);
    }
  }
}

function blankTag() {
  const plate = svg("rect", { y: -TAG_HEIGHT / 2, height: TAG_HEIGHT, rx: 5 });
  return svg("g", {}, plate, svg("text", { y: 5 }));
}

/**
 * Elements are used again, as a sketch changes sixty times a second.
 * @param {Element} parent
 * @param {number} count
 * @param {() => Element} make
 */
function childrenOf(parent, count, make) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) parent.append(make());
  return parent.children;
}

/**
 * @param {Element} element
 * @param {Record<string, string>} attributes
 */
function update(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}
