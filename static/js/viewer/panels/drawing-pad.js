// The user draws on the pad, and a model of images reads the drawing.

/** @import { Panel } from "../context.js" */

import { byId } from "../../shared/dom.js";

/** The pen's width is a share of the pad's. */
const PEN_WIDTH = 0.085;

/** @type {Panel} */
export function mountDrawingPad({ store, player, watch }) {
  const pad = byId("pad", HTMLCanvasElement);
  const ink = /** @type {CanvasRenderingContext2D} */ (
    pad.getContext("2d", { willReadFrequently: true })
  );
  /** @type {DOMPoint | undefined} */
  let pen;
  let isSending = false;
  let hasChanged = false;

  /** @param {PointerEvent} event */
  function placeOf({ offsetX, offsetY }) {
    return new DOMPoint(
      (offsetX * pad.width) / pad.clientWidth,
      (offsetY * pad.height) / pad.clientHeight,
    );
  }

  /**
   * While the server answers, strokes gather and then go as one.
   * @param {PointerEvent} event
   */
  async function stroke(event) {
    if (!pen) return;
    Object.assign(ink, { strokeStyle: "#fff", lineWidth: PEN_WIDTH * pad.width, lineCap: "round" });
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
      const alphas = ink
        .getImageData(0, 0, pad.width, pad.height)
        .data.filter((_, i) => i % 4 === 3);
      await player.draw({ side: pad.width, ink: alphas.buffer });
    }
    isSending = false;
  }

  pad.addEventListener("pointerdown", (event) => {
    player.pause();
    pad.setPointerCapture(event.pointerId);
    pen = placeOf(event);
    stroke(event);
  });
  pad.addEventListener("pointermove", (event) => stroke(event));
  pad.addEventListener("lostpointercapture", () => {
    pen = undefined;
  });
  byId("clear").addEventListener("click", () => {
    player.pause();
    player.reset({ seed: 0, step: store.state.frame?.step });
  });

  watch(["model", "frame"], ({ model, frame }) => {
    if (!model.images) return;
    const isDrawn = frame.label === null;
    if (!isDrawn && !pen && !isSending) ink.clearRect(0, 0, pad.width, pad.height);
    byId("clear").hidden = !isDrawn;
    byId("pad-hint").hidden = isDrawn && !frame.blank;
  });
}
