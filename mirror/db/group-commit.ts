import { CompiledQuery } from "kysely";
import { createBatchWriter } from "./batch-writer.ts";
import type { Db, Store } from "./types.ts";
import { withWriteLock } from "./write-lock.ts";

/** PostgreSQL slows down for all sessions once a transaction has more than 64 savepoints. */
const MAX_GROUP_SIZE = 32;

const CREATE_SAVEPOINT = CompiledQuery.raw("savepoint group_member");
const RELEASE_SAVEPOINT = CompiledQuery.raw("release savepoint group_member");
const ROLL_BACK_TO_SAVEPOINT = CompiledQuery.raw("rollback to savepoint group_member");

type Work<Result> = (transaction: Db) => Promise<Result>;

/**
 * Like `withWriteLock`, but concurrent calls run in order in one transaction, and so share one fsync. A `work` that
 * rejects rolls back only its own writes. No call settles before the commit.
 */
export type GroupCommit = <Result>(work: Work<Result>) => Promise<Result>;

export function createGroupCommit(store: Store): GroupCommit {
  const queueWork = createBatchWriter({ maxBatchSize: MAX_GROUP_SIZE }, (group: Work<unknown>[]) =>
    withWriteLock(store, async (transaction) => {
      const outcomes: PromiseSettledResult<unknown>[] = [];
      for (const work of group) outcomes.push(await runInSavepoint(transaction, work));
      return outcomes;
    }),
  );
  return async <Result>(work: Work<Result>) => {
    const outcome = await queueWork(work);
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value as Result;
  };
}

async function runInSavepoint(transaction: Db, work: Work<unknown>): Promise<PromiseSettledResult<unknown>> {
  await transaction.executeQuery(CREATE_SAVEPOINT);
  const [outcome] = await Promise.allSettled([work(transaction)]);
  if (outcome.status === "rejected") {
    // This fails if the error has ended the whole transaction, as a full disk does. That error is the cause to report.
    await transaction.executeQuery(ROLL_BACK_TO_SAVEPOINT).catch(() => Promise.reject(outcome.reason));
  }
  await transaction.executeQuery(RELEASE_SAVEPOINT);
  return outcome;
}
