// An exported page holds a whole episode, which answers in place of a server.

/** @import { Connection } from "../shared/connection.js" */
/** @import { Events, Playback } from "../shared/messages.js" */

import { RefusalError } from "../shared/refusal-error.js";

const BINARY = ["png", "observation", "weights", "slopes", "centre", "spread", "scene"];

/**
 * @param {Playback} playback
 * @returns {Connection}
 */
export function connectPlayback({ model, frames, outline }) {
  let index = 0;
  /** @param {number} wanted */
  const frameAt = (wanted) => {
    index = Math.min(Math.max(wanted, 0), frames.length - 1);
    return frames[index];
  };
  /** @type {{[Name in keyof Events]?: (request: Events[Name]["request"]) => Events[Name]["reply"]}} */
  const handlers = {
    load: ({ step = 0 }) => ({ model, frame: frameAt(step - frames[0].step) }),
    reset: ({ step = 0 }) => frameAt(step - frames[0].step),
    step: () => frameAt(index + 1),
    outline: ({ plotted }) => ({
      ...outline,
      plotted: frames.map(({ state, action }) =>
        [plotted?.map((i) => state[i]) ?? [], action].flat(),
      ),
    }),
  };
  return {
    isConnected: () => true,
    async ask(event, request) {
      const handler = handlers[event];
      if (!handler) throw new RefusalError("An exported page cannot do that. Use `gray web`.");
      return handler(request);
    },
  };
}

/**
 * @param {string} text The text is gzipped JSON, in base64.
 * @returns {Promise<Playback>}
 */
export async function unpackPlayback(text) {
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
