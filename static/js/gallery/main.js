// The home page replays a recorded game, and lights the path that its tree took at each step.

/** @import { Sketch } from "../shared/messages.js" */

import { byId, setText, showMessage } from "../shared/dom.js";
import { formatCount } from "../shared/format.js";
import { SketchLayer } from "../shared/sketch-layer.js";

/** @typedef {{png: string, sketch: Sketch, path: number[], score: number}} ShownStep */

const STEP_MILLISECONDS = 1000 / 15;

const canvas = byId("screen", HTMLCanvasElement);
const button = byId("play", HTMLButtonElement);
const sketch = new SketchLayer(canvas);
const nodes = [...document.querySelectorAll(".shown-tree li")];
const lessMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @param {ShownStep} step */
function pictureOf({ png }) {
  const bytes = Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0));
  return createImageBitmap(new Blob([bytes], { type: "image/png" }));
}

/**
 * The picture, the drawing and the path change together, so they are always of one step.
 * @param {ShownStep} step
 * @param {ImageBitmap} picture
 */
function show(step, picture) {
  Object.assign(canvas, { width: picture.width, height: picture.height });
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
  picture.close();
  sketch.show(step.sketch);
  for (const node of nodes) {
    node.classList.toggle("lit", step.path.includes(Number(node.getAttribute("data-node"))));
  }
  setText(byId("opening-score"), `, at ${formatCount(step.score, "point", "points")}`);
}

/** @param {{steps: ShownStep[], first: number}} recording */
async function replay({ steps, first }) {
  let [at, isPlaying, isInView, due] = [first, false, true, 0];
  /** @param {boolean} plays */
  const setPlaying = (plays) => {
    isPlaying = plays;
    setText(button, plays ? "Pause" : "Play");
  };
  button.addEventListener("click", () => setPlaying(!isPlaying));
  lessMotion.addEventListener("change", () => setPlaying(isPlaying && !lessMotion.matches));
  new IntersectionObserver((changes) => {
    isInView = changes[changes.length - 1].isIntersecting;
  }).observe(/** @type {Element} */ (canvas.closest(".opening")));

  for (;;) {
    const picture = await pictureOf(steps[at]);
    let now = performance.now();
    while (due && !(isPlaying && isInView && now >= due)) {
      now = await new Promise(requestAnimationFrame);
    }
    show(steps[at], picture);
    canvas.dataset.step = `${at}`;
    if (!due) {
      showMessage(byId("opening-status"), "");
      button.disabled = false;
      setPlaying(!lessMotion.matches);
    }
    // After a pause, it does not hurry to catch up.
    due = (now - due < STEP_MILLISECONDS ? due : now) + STEP_MILLISECONDS;
    at = (at + 1) % steps.length;
  }
}

fetch("/opening.json")
  .then((response) => response.json())
  .then(replay)
  .catch(() => showMessage(byId("opening-status"), "Its game did not load. Reload the page."));
