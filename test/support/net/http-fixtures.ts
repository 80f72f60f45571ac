import { once } from "node:events";
import { createServer } from "node:https";
import { onTestFinished } from "vitest";
import { createHttpClient } from "../../../net/http/http-client.ts";
import { issueCertificate } from "../test-network.ts";

export const HOST = "site.example";
/** The `webhook` policy allows the ephemeral port of a test server. */
export const REQUEST_OPTIONS = { maxBytes: 1024, urlPolicy: "webhook" };

/** Listens on loopback until the test ends, and records the connections and requests of `server`. */
export async function listenOnLoopback(server) {
  const openSockets = new Set();
  const recording = { connectionCount: 0, requests: [], openSockets };
  server.on("request", (request) => recording.requests.push(request));
  server.on("connection", (socket) => {
    recording.connectionCount++;
    openSockets.add(socket.on("error", () => {}).on("close", () => openSockets.delete(socket)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of openSockets) socket.destroy();
    server.close();
  });
  const { port } = server.address();
  return Object.assign(recording, { port, url: `https://${HOST}:${port}/` });
}

export async function startHttpsServer(listener = (_, response) => response.end("ok"), certificateName = HOST) {
  return listenOnLoopback(createServer(await issueCertificate(certificateName), listener));
}

/** Creates a client that resolves every name to 127.0.0.1 and is allowed to connect to it. */
export function createLoopbackClient(options = {}) {
  const client = createHttpClient({ lookup: async () => ["127.0.0.1"], allowNetwork: ["127.0.0.1/32"], ...options });
  onTestFinished(client.close);
  return client;
}

/** Resolves to `[problem.code, sent]` of the `NetworkError` with which `promise` rejects. */
export function getFailure(promise) {
  return promise.then(
    () => "no failure",
    ({ problem, sent }) => [problem.code, sent],
  );
}
