import type { HttpClient } from "../../net/http/http-client.ts";
import { NetworkError } from "../../net/http/network-error.ts";
import type { McpConnection, McpTool } from "../../net/mcp/mcp-client.ts";
import type { IntentCallOptions } from "./types.ts";

/** As many as one poll uses at once. With fewer, it would close and reopen sessions between its requests. */
const MAX_IDLE_SESSION_COUNT = 128;

export interface PooledSession {
  connection: McpConnection;
  tools: McpTool[];
}

export type ConnectionPool = ReturnType<typeof createConnectionPool>;

/** MCP sessions with holders. No two people share one, so a holder cannot use it to link their wishes. */
export function createConnectionPool(getHttpClient: () => Promise<HttpClient>) {
  /** Least recently used first. Concurrent calls leave several sessions with the same key. */
  const idleSessions: { key: string; session: PooledSession }[] = [];
  const closingSessions = new Set<Promise<void>>();

  /** Opens a session outside the pool. */
  async function connect(url: string, signal?: AbortSignal): Promise<McpConnection> {
    const { connectMcp } = await import("../../net/mcp/mcp-client.ts");
    return connectMcp(await getHttpClient(), url, { signal });
  }

  /** Ends a session in the background. `close` waits for it. */
  function release(connection: McpConnection): void {
    const completion = connection.close().finally(() => closingSessions.delete(completion));
    closingSessions.add(completion);
  }

  function takeIdleSession(key: string): PooledSession | undefined {
    const index = idleSessions.findLastIndex((entry) => entry.key === key);
    return index < 0 ? undefined : idleSessions.splice(index, 1)[0]?.session;
  }

  function addIdleSession(key: string, session: PooledSession): void {
    idleSessions.push({ key, session });
    const evicted = idleSessions.length > MAX_IDLE_SESSION_COUNT ? idleSessions.shift() : undefined;
    if (evicted) release(evicted.session.connection);
  }

  /** Runs `operation` on an idle session or a new one. It must be idempotent: it is repeated if the idle one is dead. */
  async function withSession<Result>(
    url: string,
    { person, signal }: IntentCallOptions,
    operation: (session: PooledSession) => Promise<Result>,
  ): Promise<Result> {
    const key = JSON.stringify([url, person]);
    const idleSession = takeIdleSession(key);
    const connection = idleSession?.connection ?? (await connect(url, signal));
    try {
      const session = idleSession ?? { connection, tools: await connection.listTools({ signal }) };
      const result = await operation(session);
      addIdleSession(key, session);
      return result;
    } catch (error) {
      release(connection);
      signal?.throwIfAborted();
      const isRetryable = idleSession && error instanceof NetworkError && error.problem.code !== "timeout";
      if (!isRetryable) throw error;
      // The holder's other idle sessions are probably dead too.
      for (let other = takeIdleSession(key); other; other = takeIdleSession(key)) release(other.connection);
      return withSession(url, { person, signal }, operation);
    }
  }

  async function close(): Promise<void> {
    for (const { session } of idleSessions.splice(0)) release(session.connection);
    await Promise.all(closingSessions);
  }

  return { connect, release, withSession, close };
}
