import type { Socket } from "node:net";
import type { PostgresPool, PostgresPoolClient } from "kysely";
import pg from "pg";
import { MINUTE } from "../../schemas/rules/limits.ts";

/**
 * A connection pool that recovers from a failover, after which established connections stay open but never respond.
 * When a query has no traffic for `timeoutMs`, a new connection asks the server whether that query is running. If it
 * is not, every pooled connection is destroyed. A slow query or a wait for a lock is not interrupted.
 */
export function createPostgresPool(url: string, timeoutMs: number): PostgresPool {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    keepAlive: true,
    connectionTimeoutMillis: 2 * timeoutMs,
    query_timeout: MINUTE,
    // Releases the locks of an instance that is paused or disconnected inside a transaction.
    idle_in_transaction_session_timeout: 2 * timeoutMs,
  });
  const sockets = new Set<Socket>();
  // A lost connection fails the query that uses it. Without these listeners it would also crash the process.
  pool.on("error", ignoreError).on("connect", (client) => {
    const socket = getSocket(client.on("error", ignoreError));
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });

  function destroyConnections(): void {
    for (const socket of sockets) socket.destroy(new Error(`PostgreSQL did not respond within ${timeoutMs} ms`));
  }

  async function runQuery(client: pg.PoolClient, sql: string, parameters: unknown[]): Promise<pg.QueryResult> {
    const socket = getSocket(client);
    let isPending = true;
    const onTimeout = async (): Promise<void> => {
      const isRunning = await isQueryRunning(url, client, timeoutMs);
      if (isPending && isRunning) socket.setTimeout(timeoutMs);
      else if (isPending) destroyConnections();
    };
    socket.setTimeout(timeoutMs).on("timeout", onTimeout);
    try {
      return await client.query(sql, parameters);
    } finally {
      isPending = false;
      socket.setTimeout(0).off("timeout", onTimeout);
    }
  }

  return {
    async connect() {
      const client = await pool.connect();
      const query = (sql: string, parameters: unknown[]) => runQuery(client, sql, parameters);
      return { query, release: () => client.release() } as unknown as PostgresPoolClient;
    },
    end() {
      const timer = setTimeout(destroyConnections, timeoutMs);
      return pool.end().finally(() => clearTimeout(timer));
    },
  };
}

async function isQueryRunning(url: string, client: pg.PoolClient, timeoutMs: number): Promise<boolean> {
  const probe = new pg.Client({ connectionString: url, connectionTimeoutMillis: timeoutMs, query_timeout: timeoutMs });
  try {
    await probe.on("error", ignoreError).connect();
    const { rowCount } = await probe.query(
      `select from pg_stat_activity
       where pid = $1 and pid <> pg_backend_pid() and state = 'active' and wait_event_type is distinct from 'Client'`,
      [(client as { processID?: number }).processID],
    );
    return rowCount === 1;
  } catch {
    return false;
  } finally {
    probe.end().catch(ignoreError);
  }
}

function getSocket(client: pg.PoolClient): Socket {
  return (client as unknown as pg.Client).connection.stream as Socket;
}

function ignoreError(): void {}
