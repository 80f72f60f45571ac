import { IstoError } from "../../schemas/rules/errors.ts";

/** The part of `pg.Pool` that the store uses, declared here so that callers do not need `@types/pg`. */
export interface PostgresPool extends Queryable {
  connect(): Promise<Queryable & { release(shouldDestroy?: boolean): void }>;
}

interface Queryable {
  query(sql: string, values?: unknown[]): Promise<{ rows: Record<string, unknown>[]; rowCount: number | null }>;
}

/** The schema version is the number of applied migrations. Append to this list, and never edit an entry. */
const MIGRATIONS = [
  // `collection` is a JSON string, for operators' queries only.
  `create table isto_records (
    collection_hash bytea not null,
    key_hash bytea not null,
    collection text not null,
    text text not null,
    primary key (collection_hash, key_hash)
  )`,
];

/** Applies the missing migrations in one transaction. An up-to-date database needs no CREATE privilege. */
export async function migrateStore(pool: PostgresPool): Promise<void> {
  if ((await readSchemaVersion(pool)) === MIGRATIONS.length) return;
  const client = await pool.connect();
  try {
    await client.query("begin isolation level read committed");
    await client.query("select pg_advisory_xact_lock(hashtext('isto_record_migrations'))");
    await client.query("create table if not exists isto_record_migrations (version integer primary key)");
    const appliedCount = await readSchemaVersion(client);
    for (const [index, sql] of [...MIGRATIONS.entries()].slice(appliedCount)) {
      await client.query(sql);
      await client.query("insert into isto_record_migrations values ($1)", [index + 1]);
    }
    await client.query("commit");
    client.release();
  } catch (error) {
    // Closing the connection rolls the transaction back.
    client.release(true);
    throw error;
  }
}

async function readSchemaVersion(database: Queryable): Promise<number> {
  const lookup = await database.query("select to_regclass('isto_record_migrations') as name");
  if (!lookup.rows[0]?.name) return 0;
  const { rows } = await database.query("select max(version) as version from isto_record_migrations");
  const version = Number(rows[0]?.version ?? 0);
  if (version <= MIGRATIONS.length) return version;
  const versions = `schema ${version}; this version reads ${MIGRATIONS.length}`;
  throw new IstoError("input", `A newer isto-discovery migrated the database (${versions}). Upgrade to use it.`);
}
