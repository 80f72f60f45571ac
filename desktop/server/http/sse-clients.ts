import { EventEmitter, once } from "node:events";
import type { ServerResponse } from "node:http";
import type { WindowState } from "../../api/types.ts";
import { SECURITY_HEADERS } from "./authenticated-server.ts";

/** The visible pages: a page keeps its event stream open only while it is visible. */
export interface SseClients {
  isEmpty(): boolean;
  hasFocusedClient(): boolean;
  waitForConnection(signal: AbortSignal): Promise<unknown>;
  add(response: ServerResponse, isFocused: boolean, state: WindowState): void;
  broadcast(state: WindowState): void;
}

export function createSseClients(): SseClients {
  const clients = new Map<ServerResponse, { isFocused: boolean }>();
  const emitter = new EventEmitter();
  const formatEvent = (state: WindowState): string => `data: ${JSON.stringify(state)}\n\n`;

  return {
    isEmpty: () => clients.size === 0,
    hasFocusedClient: () => [...clients.values()].some(({ isFocused }) => isFocused),
    waitForConnection: (signal) => once(emitter, "connection", { signal }),

    add(response, isFocused, state) {
      clients.set(response, { isFocused });
      response.on("close", () => clients.delete(response));
      response.writeHead(200, { ...SECURITY_HEADERS, "content-type": "text/event-stream" }).write(formatEvent(state));
      emitter.emit("connection");
    },

    broadcast(state) {
      for (const response of clients.keys()) response.write(formatEvent(state));
    },
  };
}
