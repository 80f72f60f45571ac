import { Kysely, PostgresDialect } from "kysely";
import { getErrorCode, getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { createPostgresPool } from "./postgres-pool.ts";
import type { Store, Tables } from "./types.ts";

export async function openPostgres(url: string, timeoutMs: number): Promise<Store> {
  // The URL may contain a password, so no message includes it.
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new IstoError("input", "--database takes a URL such as postgres://user:password@host/database.");
  }
  const pool = createPostgresPool(url, timeoutMs);
  try {
    (await pool.connect()).release();
  } catch (cause) {
    await pool.end();
    const reason = getErrorMessage(cause) || getErrorCode(cause);
    throw new IstoError("unavailable", `Can't reach PostgreSQL: ${reason}.`, { cause });
  }
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  return { db, isShared: true, close: () => db.destroy() };
}
