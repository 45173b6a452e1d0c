// For a model of labelled images: the readout, the filter for mistakes, and the pad to draw on.

/** @import { Frame, Model } from "./messages.js" */
/** @import { Player } from "./player.js" */

import { byId, setText } from "./dom.js";

const PEN = 0.085;

const [number, onlyMistakes] = ["image-number", "only-mistakes"].map((id) =>
  byId(id, HTMLInputElement),
);
const pad = byId("pad", HTMLCanvasElement);
const ink = /** @type {CanvasRenderingContext2D} */ (
  pad.getContext("2d", { willReadFrequently: true })
);
/** @type {DOMPoint | undefined} */
let pen;
let isSending = false;
let hasChanged = false;

/** @param {Player} player */
export function setUpImageTools(player) {
  const go = (/** @type {number} */ step) => {
    player.pause();
    player.reset({ seed: 0, step });
  };
  number.addEventListener("change", () => go(Math.max(0, Math.round(number.valueAsNumber) || 0)));
  onlyMistakes.addEventListener("change", () => {
    const now = player.now;
    if (now && onlyMistakes.checked) go(imageAfter(now.model, now.frame.step - 1, 1));
  });
  byId("clear").addEventListener("click", () => go(player.now?.frame.step ?? 0));

  pad.addEventListener("pointerdown", (event) => {
    player.pause();
    pad.setPointerCapture(event.pointerId);
    pen = placeOf(event);
    stroke(event, player);
  });
  pad.addEventListener("pointermove", (event) => stroke(event, player));
  pad.addEventListener("lostpointercapture", () => {
    pen = undefined;
  });
}

/** @param {Model} model */
export function openImageTools({ images, summary }) {
  if (!images) return;
  number.max = `${images.count - 1}`;
  onlyMistakes.disabled = !images.mistakes.length;
  onlyMistakes.checked = false;
  const [mistakes, count] = [images.mistakes.length, images.count].map((n) =>
    n.toLocaleString("en"),
  );
  byId("mistake-count").textContent = `(${mistakes} of ${count})`;
  byId("no-test-set").hidden = images.is_test;
  byId("missing-set").textContent = summary.game === "MNIST" ? "MNIST" : "its images";
}

/**
 * The next image, or with a `direction` of -1 the one before, among those that the filter lets by.
 * @param {Model} model
 * @param {number} step
 * @param {1 | -1} direction
 */
export function imageAfter({ images, recording }, step, direction) {
  if (!images || recording) return step + direction;
  const { count, mistakes } = images;
  if (!onlyMistakes.checked) return (step + direction + count) % count;
  return direction > 0
    ? (mistakes.find((other) => other > step) ?? mistakes[0])
    : (mistakes.findLast((other) => other < step) ?? mistakes[mistakes.length - 1]);
}

/**
 * @param {Model} model
 * @param {Frame} frame
 */
export function showImageReadout({ actions }, { action, label, step }) {
  const isDrawn = label === null;
  setText(byId("answer"), actions[Number(action)].name);
  setText(byId("label"), isDrawn ? "Your drawing" : actions[label].name);
  setText(byId("verdict"), isDrawn ? "" : label === action ? "✓ right" : "✗ wrong");
  byId("verdict").classList.toggle("wrong", label !== action);
  if (document.activeElement !== number) number.value = `${step}`;
  if (!isDrawn && !pen && !isSending) ink.clearRect(0, 0, pad.width, pad.height);
  byId("clear").hidden = !isDrawn;
  byId("pad-hint").hidden = isDrawn;
}

/** @param {PointerEvent} event */
function placeOf({ offsetX, offsetY }) {
  return new DOMPoint(
    (offsetX * pad.width) / pad.clientWidth,
    (offsetY * pad.height) / pad.clientHeight,
  );
}

/**
 * The path follows the pen. While the server answers, strokes gather and go as one.
 * @param {PointerEvent} event
 * @param {Player} player
 */
async function stroke(event, player) {
  if (!pen) return;
  Object.assign(ink, { strokeStyle: "#fff", lineWidth: PEN * pad.width, lineCap: "round" });
  ink.beginPath();
  ink.moveTo(pen.x, pen.y);
  pen = placeOf(event);
  ink.lineTo(pen.x, pen.y);
  ink.stroke();
  hasChanged = true;
  if (isSending) return;
  isSending = true;
  while (hasChanged) {
    hasChanged = false;
    const alphas = ink.getImageData(0, 0, pad.width, pad.height).data.filter((_, i) => i % 4 === 3);
    await player.draw({ side: pad.width, ink: alphas.buffer });
  }
  isSending = false;
}
