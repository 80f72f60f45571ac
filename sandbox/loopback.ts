import { once } from "node:events";
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  request,
  type Server,
  type ServerResponse,
} from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { pipeline } from "node:stream/promises";

export interface LoopbackServer {
  url: string;
  server: Server;
  close(): Promise<void>;
}

/** Serves HTTP on a free port of 127.0.0.1. `close` destroys every connection, including CONNECT tunnels. */
export async function serveOnLoopback(listener: RequestListener): Promise<LoopbackServer> {
  const sockets = new Set<Socket>();
  const server = createServer(listener).on("connection", (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    server,
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** Reverse-proxies `incoming` to the server at `origin`, unchanged. */
export async function forwardRequest(
  origin: string,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { method, url: path, headers } = incoming;
  const [upstreamResponse] = await once(incoming.pipe(request(origin, { method, path, headers })), "response");
  await pipeline(upstreamResponse, response.writeHead(upstreamResponse.statusCode, upstreamResponse.headers));
}
