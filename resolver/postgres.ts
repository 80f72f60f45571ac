import { createHash } from "node:crypto";
import pg from "pg";
import { getErrorMessage, IstoError } from "../schemas/rules/errors.ts";
import { SECOND } from "../schemas/rules/limits.ts";
import { isObject } from "../schemas/rules/shape.ts";
import { migrateStore, type PostgresPool } from "./storage/postgres-migrations.ts";
import type { Store } from "./storage/store.ts";

export type { PostgresPool };

const DATABASE_TIMEOUT_MS = 10 * SECOND;
const INSERT_RECORD = "insert into isto_records (collection_hash, key_hash, collection, text) values ($1, $2, $3, $4)";
const WHERE_KEY = "where collection_hash = $1 and key_hash = $2";

export interface PostgresStore extends Store {
  /** Ends the pool that was created for a URL. A pool that the caller passed stays open. */
  close(): Promise<void>;
}

/** A `Store` that any number of instances can share. It connects and migrates on first use. */
export function createPostgresStore(database: string | PostgresPool): PostgresStore {
  const pool = isPool(database) ? database : createPool(database);
  const ownedPool = pool !== database && pool instanceof pg.Pool ? pool : undefined;
  let migration: Promise<void> | undefined;

  async function runQuery(sql: string, values: unknown[]) {
    try {
      migration ??= migrateStore(pool).catch((error) => {
        migration = undefined;
        throw error;
      });
      await migration;
      return await pool.query(sql, values);
    } catch (cause) {
      if (cause instanceof IstoError) throw cause;
      throw new IstoError("unavailable", `The PostgreSQL store failed: ${getErrorMessage(cause)}`, { cause });
    }
  }

  async function selectTexts(condition: string, names: string[]): Promise<string[]> {
    const { rows } = await runQuery(`select text from isto_records ${condition}`, names.map(hashName));
    return rows.map(({ text }) => String(text));
  }

  async function insertRecord(conflictAction: string, collection: string, key: string, text: string): Promise<boolean> {
    const sql = `${INSERT_RECORD} on conflict (collection_hash, key_hash) ${conflictAction}`;
    const { rowCount } = await runQuery(sql, [hashName(collection), hashName(key), JSON.stringify(collection), text]);
    return rowCount === 1;
  }

  async function deleteRecords(condition: string, names: string[]): Promise<void> {
    await runQuery(`delete from isto_records ${condition}`, names.map(hashName));
  }

  return {
    get: async (collection, key) => (await selectTexts(WHERE_KEY, [collection, key]))[0],
    put: async (...record) => void (await insertRecord("do update set text = excluded.text", ...record)),
    create: (...record) => insertRecord("do nothing", ...record),
    delete: (collection, key) => deleteRecords(WHERE_KEY, [collection, key]),
    list: (collection) => selectTexts("where collection_hash = $1", [collection]),
    clear: (collection) => deleteRecords("where collection_hash = $1", [collection]),
    async close() {
      if (ownedPool && !ownedPool.ending) await ownedPool.end();
    },
  };
}

function isPool(database: string | PostgresPool): database is PostgresPool {
  return isObject(database) && typeof database.connect === "function";
}

function createPool(url: string): pg.Pool {
  // pg would connect to a default database if the URL were an unset environment variable.
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new IstoError("input", "createPostgresStore requires a postgres:// URL or a pg.Pool.");
  }
  const pool = new pg.Pool({
    connectionString: url,
    connectionTimeoutMillis: DATABASE_TIMEOUT_MS,
    query_timeout: DATABASE_TIMEOUT_MS,
    allowExitOnIdle: true,
  });
  // The pool replaces an idle connection that fails. Without a listener, the event would end the process.
  return pool.on("error", () => {});
}

/** A name may contain NUL or exceed the size of an index entry, so the primary key holds digests. */
function hashName(name: string): Buffer {
  return createHash("sha256").update(name, "utf16le").digest();
}
