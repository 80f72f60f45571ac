import { statSync } from "node:fs";
import { mkdir, open, rm } from "node:fs/promises";
import { join } from "node:path";
import { Kysely } from "kysely";
import engine, { type Database } from "node-sqlite3-wasm";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { lockDirectory } from "./directory-lock.ts";
import { createSqliteDialect } from "./sqlite-dialect.ts";
import type { Db, Store, Tables } from "./types.ts";

export const SQLITE_FILE_NAME = "registry.sqlite";

export async function openSqlite(directory: string): Promise<Store> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const releaseLock = await lockDirectory(directory);
  const path = join(directory, SQLITE_FILE_NAME);
  try {
    assertNotTruncated(path);
    // The engine's lock survives a crash. It is stale, because this process holds the directory lock.
    await rm(`${path}.lock`, { recursive: true, force: true });
    const db = new Kysely<Tables>({ dialect: createSqliteDialect(openDurableDatabase(path)) });
    await syncDirectory(directory);
    return { db, isShared: false, close: () => db.destroy().finally(releaseLock) };
  } catch (cause) {
    await releaseLock();
    throw new IstoError("unavailable", `Can't open the store ${path}: ${getErrorMessage(cause)}.`, { cause });
  }
}

/** Opens a file that no other process uses, and leaves its journal mode unchanged. */
export function openSqliteFile(path: string): Db {
  return new Kysely<Tables>({ dialect: createSqliteDialect(new engine.Database(path)) });
}

/** SQLite would treat a lost database as a new one, and the server would sign an empty list with a new key. */
function assertNotTruncated(path: string): void {
  const [size, walSize] = [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false })?.size);
  if (size || (size === undefined && !walSize)) return;
  const state = size === 0 ? "the file is empty (0 bytes)" : "the file is missing, but its write-ahead log exists";
  throw new Error(
    `${state}. Restore a backup into a new directory with isto admin restore, ` +
      `or delete ${SQLITE_FILE_NAME}* to start with no hosts and a new signing key`,
  );
}

/** `kill -9` corrupts this engine's database in the default journal mode, but not with these settings. */
function openDurableDatabase(path: string): Database {
  const database = new engine.Database(path);
  try {
    database.exec("PRAGMA locking_mode = EXCLUSIVE");
    if (database.get("PRAGMA journal_mode = WAL")?.journal_mode !== "wal") throw new Error("WAL mode was refused");
    database.exec("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8000000");
    // 8 MB holds the index of 50,000 log objects, whose keys are inserted in random order.
    database.exec("PRAGMA cache_size = -8192");
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Makes new directory entries durable. Windows cannot open a directory and does not need this. */
async function syncDirectory(directory: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(directory);
  await handle.sync().finally(() => handle.close());
}
