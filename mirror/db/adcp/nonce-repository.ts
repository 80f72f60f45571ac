import { hash } from "node:crypto";
import { limits } from "../../../schemas/rules/limits.ts";
import type { Db } from "../types.ts";
import { withAdcpTables } from "./tables.ts";

/** Resolves to false if any instance has already consumed `nonce` in `scope`. */
export async function consumeNonce(db: Db, scope: string, nonce: string, expiresAt: number): Promise<boolean> {
  const inserted = await withAdcpTables(db)
    .insertInto("nonces")
    .values({ scope, sha256: hash("sha256", nonce), keep_until: expiresAt })
    .onConflict((conflict) => conflict.doNothing())
    .returning("scope")
    .executeTakeFirst();
  return inserted !== undefined;
}

/** A full scope rejects new nonces, because evicting one early would allow a replay. */
export async function hasNonceCapacity(db: Db, scope: string): Promise<boolean> {
  const { count } = await withAdcpTables(db)
    .selectFrom("nonces")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where("scope", "=", scope)
    .executeTakeFirstOrThrow();
  return count < limits.noncesPerAgent;
}

export async function pruneNonces(db: Db, now: number): Promise<void> {
  // The margin covers an instance whose clock is behind, or whose verification is in progress.
  await withAdcpTables(db)
    .deleteFrom("nonces")
    .where("keep_until", "<", now - limits.signatureSkewMs)
    .execute();
}
