import { createProblem } from "../../schemas/rules/problems.ts";
import { raceWithSignal, singleFlight } from "../../util/single-flight.ts";
import { NetworkError } from "../http/network-error.ts";
import { openHandshakeSession } from "./handshake-session.ts";
import { McpResponseError } from "./mcp-error.ts";
import type { Session } from "./session.ts";
import { openStatelessSession } from "./stateless-session.ts";
import type { Transport } from "./transport.ts";

/** Opens a session that replaces itself when the server no longer knows it. Each session has its own transport. */
export async function openRenewingSession(createTransport: () => Transport, signal?: AbortSignal): Promise<Session> {
  let session = await openSession(createTransport(), signal);
  const staleSessions = new WeakSet<Session>();
  /** The sessions that may still exist at the server. */
  const openSessions = new Set([session]);
  const renewSession = singleFlight(async () => {
    session = await openSession(createTransport(), undefined);
    openSessions.add(session);
  });

  async function getUsableSession(signal: AbortSignal | undefined): Promise<Session> {
    try {
      if (staleSessions.has(session)) await raceWithSignal(renewSession(), signal);
      return session;
    } catch (cause) {
      // Only the handshake failed, so the caller's request was not executed.
      if (signal?.aborted) throw new NetworkError(createProblem("cancelled"), { cause: signal.reason });
      throw cause instanceof NetworkError ? new NetworkError(cause.problem, { sent: false, cause }) : cause;
    }
  }

  return {
    ...session,

    async request(method, params, options) {
      const usedSession = await getUsableSession(options.signal);
      try {
        return await usedSession.request(method, params, options);
      } catch (error) {
        if (!usedSession.hasSessionId || !(error instanceof McpResponseError)) throw error;
        if (!error.indicatesUnknownSession && error.head.status !== 400) throw error;
        staleSessions.add(usedSession);
        if (error.indicatesUnknownSession) openSessions.delete(usedSession);
        // A bare 400 may mean an expired session, or a failure after the tool ran, so a tool call is not resent.
        else if (method === "tools/call") throw error;
        return (await getUsableSession(options.signal)).request(method, params, options);
      }
    },

    async close() {
      await Promise.all([...openSessions].map((openSession) => openSession.close()));
    },
  };
}

/** §5.1 requires `initialize`. Revision 2026-07-28 has none, so it is the fallback if the server rejects that. */
async function openSession(transport: Transport, signal: AbortSignal | undefined): Promise<Session> {
  try {
    return await openHandshakeSession(transport, signal);
  } catch (handshakeError) {
    if (!mayBeStatelessServer(handshakeError)) throw handshakeError;
    return openStatelessSession(transport, signal).catch((error) => {
      throw error instanceof McpResponseError ? handshakeError : error;
    });
  }
}

function mayBeStatelessServer(error: unknown): boolean {
  if (!(error instanceof McpResponseError)) return false;
  const { status } = error.head;
  return status === 400 || (error.rpc !== undefined && (status === 200 || status === 404));
}
