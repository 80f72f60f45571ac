import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { FastifyInstance } from "fastify";
import { getErrorCode, getErrorMessage, IstoError } from "../schemas/rules/errors.ts";

const IDLE_CONNECTION_SWEEP_MS = 50;

/** Binds the server and resolves to its origin. */
export async function startListening(fastify: FastifyInstance, address: string, port: number): Promise<string> {
  await fastify.ready();
  await fastify.listen({ host: address, port }).catch((cause) => Promise.reject(toListenError(address, port, cause)));
  return formatListenUrl(address, (fastify.server.address() as AddressInfo).port);
}

/** Waits up to `timeoutMs` for in-flight requests, then destroys their connections. */
export async function closeServer(fastify: FastifyInstance, timeoutMs: number): Promise<void> {
  const { server } = fastify;
  // Node closes only the connections that are idle when close() is called.
  const sweepTimer = setInterval(() => server.closeIdleConnections(), IDLE_CONNECTION_SWEEP_MS);
  const deadlineTimer = setTimeout(() => server.closeAllConnections(), timeoutMs);
  await fastify.close().finally(() => {
    clearInterval(sweepTimer);
    clearTimeout(deadlineTimer);
  });
}

/** Reserves an ephemeral port, so that the default public URL is known before the routes are registered. */
export async function reservePort(address: string): Promise<{ port: number; release(): void }> {
  const server = createServer((socket) => socket.destroy()).listen(0, address);
  await once(server, "listening").catch((cause) => Promise.reject(toListenError(address, 0, cause)));
  return { port: (server.address() as AddressInfo).port, release: () => void server.close() };
}

export function formatListenUrl(address: string, port: number): string {
  const host = ["0.0.0.0", "::"].includes(address) ? "127.0.0.1" : address;
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

function toListenError(address: string, port: number, cause: unknown): IstoError {
  const reason = getErrorCode(cause) === "EADDRINUSE" ? "the port is in use" : getErrorMessage(cause);
  return new IstoError("input", `Can't listen on ${address}, port ${port}: ${reason}.`, { cause });
}
