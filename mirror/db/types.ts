import type { Kysely } from "kysely";
import type { LogTables } from "./log/tables.ts";
import type { ModerationTables } from "./moderation-tables.ts";
import type { WitnessTables } from "./witness/tables.ts";

/**
 * Repositories for tables that are not listed here declare them with `db.withTables()`.
 * Times are Unix milliseconds. No column is boolean, because the two engines return booleans differently.
 */
export interface Tables extends WitnessTables, ModerationTables, LogTables {
  /** One row, which also serves as the write lock. `material` is the revision of the last significant change. */
  revisions: { latest: number; material: number };
  /** `record` is a serialized `HostRecord`, or null for a tombstone that tells other instances about a removal. */
  hosts: { host: string; record: string | null; revision: number; written_at: number };
  /** Small JSON values by name. */
  documents: { name: string; value: string };
  snapshots: { sha256: string; gzip: Uint8Array; bytes: number; replaced_at: number | null };
  keys: { id: string; purpose: "snapshots" | "adcp"; state: "signing" | "next"; private_jwk: string };
  leases: { name: string; owner: string; expires_at: number };
}

/** The database or a transaction. SQLite has one connection: inside a transaction, use only the transaction. */
export type Db = Kysely<Tables>;

export interface Store {
  db: Db;
  /** Whether other instances may use the same database, as on PostgreSQL. */
  isShared: boolean;
  close(): Promise<void>;
}

/** PostgreSQL if `database` is set, otherwise the SQLite file in `dataDirectory`. */
export interface StoreLocation {
  dataDirectory: string;
  database?: string;
}
