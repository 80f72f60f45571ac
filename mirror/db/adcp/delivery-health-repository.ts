import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import type { Db } from "../types.ts";
import { withAdcpTables } from "./tables.ts";

export interface DeliveryResult {
  subject: string;
  target: string;
  attemptedAt: number;
  /** Undefined for a success. The caller can read it, so it must not describe the operator's network or account. */
  failure?: string;
}

export interface DeliveryHealth {
  succeededAt: number | null;
  failedAt: number | null;
  failure: string | null;
}

export const getSubscriberTarget = (subscriberId: string): string => `subscriber ${subscriberId}`;
export const getDestinationTarget = (ref: string): string => `destination ${ref}`;

/** `results` must be in chronological order. */
export async function saveDeliveryResults(db: Db, results: DeliveryResult[]): Promise<void> {
  // PostgreSQL rejects an upsert that affects a row twice, so results for one target are merged first.
  const rows = new Map<string, { subject: string; target: string }>();
  for (const { subject, target, attemptedAt, failure } of results) {
    const key = `${target} ${subject}`;
    const columns = failure === undefined ? { succeeded_at: attemptedAt } : { failed_at: attemptedAt, failure };
    rows.set(key, { ...rows.get(key), subject, target, ...columns });
  }
  for await (const batch of iterateInBatches([...rows.values()])) {
    await withAdcpTables(db)
      .insertInto("delivery_health")
      .values(batch.map((row) => ({ succeeded_at: null, failed_at: null, failure: null, ...row })))
      .onConflict((conflict) =>
        conflict.columns(["subject", "target"]).doUpdateSet(({ fn }) => ({
          succeeded_at: fn.coalesce("excluded.succeeded_at", "delivery_health.succeeded_at"),
          failed_at: fn.coalesce("excluded.failed_at", "delivery_health.failed_at"),
          failure: fn.coalesce("excluded.failure", "delivery_health.failure"),
        })),
      )
      .execute();
  }
}

/** Resolves to the health of each target of `subject` that has had an attempt. */
export async function loadDeliveryHealth(db: Db, subject: string): Promise<Map<string, DeliveryHealth>> {
  const rows = await withAdcpTables(db)
    .selectFrom("delivery_health")
    .select(["target", "succeeded_at as succeededAt", "failed_at as failedAt", "failure"])
    .where("subject", "=", subject)
    .execute();
  return new Map(rows.map(({ target, ...health }) => [target, health]));
}

export async function pruneDeliveryHealth(db: Db, subject: string, retainedTargets: string[]): Promise<void> {
  await withAdcpTables(db)
    .deleteFrom("delivery_health")
    .where("subject", "=", subject)
    .$if(retainedTargets.length > 0, (query) => query.where("target", "not in", retainedTargets))
    .execute();
}
