// A connection answers the socket's events. It is the server, or the data in an exported page.

import type { Events } from "./messages.js";

export interface Connection {
  isConnected(): boolean;
  /** The promise rejects with a `RefusalError` if the request is refused. */
  ask<Name extends keyof Events>(
    event: Name,
    request: Events[Name]["request"],
  ): Promise<Events[Name]["reply"]>;
}

export type Connect = (listeners: { onLost(): void; onBack(): void }) => Connection;
