// The socket connects a page to its session on the server.

/** @import { Connect } from "./connection.js" */

import { io } from "../../vendor/socket-io.js";
import { RefusalError } from "./refusal-error.js";

/** @type {Connect} */
export function connectSocket({ onLost, onBack }) {
  const socket = io({ transports: ["websocket"], reconnectionDelayMax: 2000, forceNew: true });
  socket.on("disconnect", onLost).on("connect_error", onLost);
  socket.io.on("reconnect", () => socket.once("connect", onBack));
  return {
    isConnected: () => socket.connected,
    async ask(event, request) {
      const reply = await socket.emitWithAck(/** @type {string} */ (event), request);
      if (reply.error) throw new RefusalError(reply.error);
      return reply;
    },
  };
}
