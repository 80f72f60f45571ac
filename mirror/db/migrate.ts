import { DEFAULT_MIGRATION_TABLE, Migrator, sql } from "kysely";
import { IstoError } from "../../schemas/rules/errors.ts";
import { migrations } from "./migrations/index.ts";
import type { Db } from "./types.ts";

/** Applies the pending migrations in one transaction, and rejects a store that a newer version has migrated. */
export async function applyMigrations(db: Db): Promise<void> {
  const { error } = await createMigrator(db).migrateToLatest();
  if (error === undefined) return;
  const unknownMigration = await findUnknownMigration(db).catch(() => undefined);
  if (!unknownMigration) throw error;
  throw new IstoError(
    "input",
    `The store has format ${unknownMigration}, from a newer isto. Upgrade isto to open it; nothing was changed.`,
  );
}

/** For a command that only reads: a migration would stop the previous version from opening the store. */
export async function requireCurrentFormat(db: Db): Promise<void> {
  const pendingMigration = (await createMigrator(db).getMigrations()).find(({ executedAt }) => !executedAt);
  if (!pendingMigration) return;
  throw new IstoError(
    "input",
    `The store lacks migration ${pendingMigration.name}, and this command does not migrate it. Run isto serve on it first.`,
  );
}

function createMigrator(db: Db): Migrator {
  return new Migrator({ db, provider: { getMigrations: async () => migrations } });
}

async function findUnknownMigration(db: Db): Promise<string | undefined> {
  const table = sql.table(DEFAULT_MIGRATION_TABLE);
  const { rows } = await sql<{ name: string }>`select name from ${table} order by name desc`.execute(db);
  return rows.find(({ name }) => !Object.hasOwn(migrations, name))?.name;
}
