import { limits } from "../../../schemas/rules/limits.ts";
import { precompileQuery } from "../precompile-query.ts";
import type { Db } from "../types.ts";
import { withAdcpTables } from "./tables.ts";

export interface IdempotencyRecord {
  fingerprint: string;
  /** Null after limits.idempotencyTtlMs. */
  reply: string | null;
  createdAt: number;
}

const selectReply = precompileQuery((db, subject: string, key: string) =>
  withAdcpTables(db)
    .selectFrom("sync_replies")
    .select(["fingerprint", "reply", "at as createdAt"])
    .where("subject", "=", subject)
    .where("key", "=", key),
);

const insertReply = precompileQuery(
  (db, subject: string, key: string, fingerprint: string, reply: string | null, at: number) =>
    withAdcpTables(db).insertInto("sync_replies").values({ subject, key, fingerprint, reply, at }),
);

const selectReplyCount = precompileQuery((db, subject: string, since: number) =>
  withAdcpTables(db)
    .selectFrom("sync_replies")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where("subject", "=", subject)
    .where("at", ">", since),
);

export async function findReply(db: Db, subject: string, key: string): Promise<IdempotencyRecord | undefined> {
  return (await selectReply(db, subject, key))[0];
}

export async function saveReply(db: Db, subject: string, key: string, record: IdempotencyRecord): Promise<void> {
  await insertReply(db, subject, key, record.fingerprint, record.reply, record.createdAt);
}

export async function countRepliesSince(db: Db, subject: string, since: number): Promise<number> {
  return (await selectReplyCount(db, subject, since))[0]?.count ?? 0;
}

/** A key is retained longer than its reply, so that a late retry is rejected instead of executed again. */
export async function pruneReplies(db: Db, now: number): Promise<void> {
  await withAdcpTables(db)
    .deleteFrom("sync_replies")
    .where("at", "<", now - limits.idempotencyKeyRetentionMs)
    .execute();
  await withAdcpTables(db)
    .updateTable("sync_replies")
    .set({ reply: null })
    .where("at", "<", now - limits.idempotencyTtlMs)
    .where("reply", "is not", null)
    .execute();
}
