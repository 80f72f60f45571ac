import type { Db, Store } from "./types.ts";

/** Runs a transaction that is serialized with all other such transactions, on every instance. */
export function withWriteLock<Result>(store: Store, operation: (transaction: Db) => Promise<Result>): Promise<Result> {
  return store.db.transaction().execute(async (transaction) => {
    // SQLite has one connection, so its transactions are already serialized.
    if (store.isShared) await transaction.selectFrom("revisions").selectAll().forUpdate().execute();
    return operation(transaction);
  });
}
