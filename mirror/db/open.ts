import { IstoError } from "../../schemas/rules/errors.ts";
import { DEFAULT_TIMINGS } from "../config.ts";
import { defineStoredDocument } from "./documents.ts";
import { applyMigrations } from "./migrate.ts";
import type { Db, Store, StoreLocation } from "./types.ts";

/** Marks a SQLite store whose contents have moved to PostgreSQL. `target` contains no credentials. */
export const storedMoveMarker = defineStoredDocument<{ version: 1; movedAt: number; target: string }>("moved");

/** Opens the store and by default migrates it to the current format. Only the selected engine is loaded. */
export async function openStore(
  { dataDirectory, database }: StoreLocation,
  databaseTimeoutMs = DEFAULT_TIMINGS.databaseTimeoutMs,
  prepareFormat: (db: Db) => Promise<void> = applyMigrations,
): Promise<Store> {
  const store = database
    ? await (await import("./postgres.ts")).openPostgres(database, databaseTimeoutMs)
    : await (await import("./sqlite.ts")).openSqlite(dataDirectory);
  try {
    await prepareFormat(store.db);
    const marker = await storedMoveMarker.read(store.db);
    if (!marker) return store;
    throw new IstoError(
      "input",
      `The store in ${dataDirectory} has moved to PostgreSQL (${marker.target}) at ${new Date(marker.movedAt).toISOString()}, ` +
        "so this copy is stale. Pass --database, or restore a backup into a new --data directory.",
    );
  } catch (error) {
    await store.close();
    throw error;
  }
}

export async function withStore<Result>(
  location: StoreLocation,
  operation: (store: Store) => Promise<Result>,
): Promise<Result> {
  const store = await openStore(location);
  return operation(store).finally(store.close);
}
