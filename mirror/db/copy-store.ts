import { type Kysely, sql } from "kysely";
import { IstoError } from "../../schemas/rules/errors.ts";
import { listSnapshotKeyIds } from "./key-repository.ts";
import type { Db, Store } from "./types.ts";

const COPY_BATCH_SIZE = 200;

type Row = Record<string, unknown>;
type UntypedDb = Kysely<Record<string, Row>>;

/**
 * Copies every table into a store that no server has used, in one transaction on each side. `beforeCommit` receives
 * both transactions. The target commits first.
 */
export async function copyStore<Result>(
  source: Store,
  target: Store,
  beforeCommit: (transactions: { source: Db; target: Db }) => Promise<Result>,
): Promise<Result> {
  // A PostgreSQL database may also contain other applications' tables.
  const tables = await (source.isShared ? target : source).db.introspection.getTables();
  const builder = source.db.transaction();
  return (source.isShared ? builder.setIsolationLevel("repeatable read") : builder).execute((sourceTransaction) =>
    target.db.transaction().execute(async (targetTransaction) => {
      if (await containsRegistry(targetTransaction)) {
        const message = "The target already contains a registry. Use a new data directory or an empty database.";
        throw new IstoError("input", message);
      }
      const [sourceDb, targetDb] = [sourceTransaction, targetTransaction] as unknown as [UntypedDb, UntypedDb];
      const readTable = source.isShared ? readPostgresTable : readSqliteTable;
      for (const { name } of tables) await copyTable(readTable(sourceDb, name), targetDb, name);
      return beforeCommit({ source: sourceTransaction, target: targetTransaction });
    }),
  );
}

/** A server creates its keys at its first start. */
export async function containsRegistry(db: Db): Promise<boolean> {
  return (await listSnapshotKeyIds(db)).length > 0;
}

async function copyTable(batches: AsyncIterable<Row[]>, target: UntypedDb, table: string): Promise<void> {
  await target.deleteFrom(table).execute();
  for await (const rows of batches) await target.insertInto(table).values(rows).execute();
}

/** Pages by `rowid`, because `offset` would take quadratic time on a long log. */
async function* readSqliteTable(db: UntypedDb, table: string): AsyncGenerator<Row[]> {
  const query = db.selectFrom(table).selectAll().select("rowid as copy_cursor").orderBy("rowid").limit(COPY_BATCH_SIZE);
  let rows: Row[] = await query.execute();
  while (rows.length > 0) {
    yield rows.map(({ copy_cursor: _, ...row }) => row);
    rows = await query.where("rowid", ">", rows.at(-1)?.copy_cursor).execute();
  }
}

async function* readPostgresTable(transaction: UntypedDb, table: string): AsyncGenerator<Row[]> {
  await sql`declare copy_cursor no scroll cursor for select * from ${sql.table(table)}`.execute(transaction);
  for (;;) {
    const { rows } = await sql<Row>`fetch ${sql.lit(COPY_BATCH_SIZE)} from copy_cursor`.execute(transaction);
    if (rows.length === 0) break;
    yield rows;
  }
  await sql`close copy_cursor`.execute(transaction);
}
