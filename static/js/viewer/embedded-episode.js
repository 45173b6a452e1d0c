// Who answers the page: its server, or in an exported file the answers that are built in.

/** @import { Playback } from "./messages.js" */

import { io } from "../vendor/socket-io.js";

/**
 * @typedef {object} Connection
 * @property {boolean} connected
 * @property {(event: string, message: any) => Promise<any>} emitWithAck
 */

const BINARY = ["png", "observation", "weights", "slopes", "centre", "spread", "scene"];
const packed = document.getElementById("playback")?.textContent;

/** @type {Playback | undefined} */
export const playback = packed ? await unpacked(packed) : undefined;

/**
 * @param {() => void} onLost
 * @param {() => void} onBack
 * @returns {Connection}
 */
export function connect(onLost, onBack) {
  if (playback) return replaying(playback);
  const socket = io({ transports: ["websocket"], reconnectionDelayMax: 2000, forceNew: true });
  socket.on("disconnect", onLost).on("connect_error", onLost);
  socket.io.on("reconnect", () => socket.once("connect", onBack));
  return socket;
}

/**
 * @param {Playback} stored
 * @returns {Connection}
 */
function replaying({ model, frames, outline }) {
  let at = 0;
  return {
    connected: true,
    async emitWithAck(event, message) {
      if (event === "outline") return outline;
      const wanted = event === "step" ? at + 1 : message.step - frames[0].step;
      at = Math.min(Math.max(wanted, 0), frames.length - 1);
      return event === "load" ? { model, frame: frames[at] } : frames[at];
    },
  };
}

/** @param {string} text Gzipped JSON, in base64. */
async function unpacked(text) {
  const stream = new Blob([bytesOf(text)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return JSON.parse(await new Response(stream).text(), (key, value) =>
    BINARY.includes(key) && typeof value === "string" ? bytesOf(value).buffer : value,
  );
}

/** @param {string} base64 */
function bytesOf(base64) {
  const letters = atob(base64);
  return new Uint8Array(letters.length).map((_, i) => letters.charCodeAt(i));
}
