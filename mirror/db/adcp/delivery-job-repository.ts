import type { DestinationGeneration } from "../../domain/adcp/principal-record.ts";
import type { Db } from "../types.ts";
import { loadUnsuspendedFilter } from "./caller-suspension.ts";
import { type AdcpTables, withAdcpTables } from "./tables.ts";

/** The schedule for verifying one destination and delivering reports to it. */
export interface DeliveryJob {
  ref: string;
  subject: string;
  dueAt: number;
  /** The start of the retry backoff. After a delivery, it is the end of --report-interval. */
  notBefore: number;
  /** The `changeSequence` of the last delivered snapshot, or 0. */
  deliveredSequence: number;
}

const selectJobs = (db: Db) => withAdcpTables(db).selectFrom("destination_visits").selectAll();
const updateJobs = (db: Db) => withAdcpTables(db).updateTable("destination_visits");

/** Replaces the jobs of `subject`. A suspended destination keeps its job, and with it its report interval. */
export async function scheduleDeliveryJobs(
  transaction: Db,
  subject: string,
  destinations: DestinationGeneration[],
  now: number,
): Promise<void> {
  const tables = withAdcpTables(transaction);
  const previous = await tables
    .deleteFrom("destination_visits")
    .where("subject", "=", subject)
    .returningAll()
    .execute();
  const rows = destinations.map(({ ref, configuration }): AdcpTables["destination_visits"] => {
    const { since = now, delivered = 0 } = previous.find((row) => row.ref === ref) ?? {};
    const dueAt = Math.max(since, now);
    return { ref, subject, due_at: dueAt, since: dueAt, delivered, suspended: configuration.active ? 0 : 1 };
  });
  if (rows.length > 0) await tables.insertInto("destination_visits").values(rows).execute();
}

/** Cancels the retry backoff of the jobs of `subject`, but not a running report interval. */
export async function markJobsDue(db: Db, subject: string, now: number): Promise<void> {
  await updateJobs(db)
    .set({ due_at: now, since: now })
    .where("subject", "=", subject)
    .where("since", "<", now)
    .execute();
}

/** The active jobs that have not delivered `changeSequence`, earliest first, except those of suspended callers. */
export async function listPendingJobs(db: Db, changeSequence: number, ref?: string): Promise<DeliveryJob[]> {
  const rows = await selectJobs(db)
    .where("suspended", "=", 0)
    .where(await loadUnsuspendedFilter(db))
    .where("delivered", "!=", changeSequence)
    .$if(ref !== undefined, (query) => query.where("ref", "=", String(ref)))
    .orderBy("due_at")
    .execute();
  return rows.map(toJob);
}

export async function listDeliveryJobs(db: Db, subject: string): Promise<DeliveryJob[]> {
  return (await selectJobs(db).where("subject", "=", subject).execute()).map(toJob);
}

/** Has no effect if a sync or a grant has rescheduled the job since it was read. */
export async function postponeJob(
  db: Db,
  job: DeliveryJob,
  { dueAt, notBefore }: Pick<DeliveryJob, "dueAt" | "notBefore">,
): Promise<void> {
  await updateJobs(db)
    .set({ due_at: dueAt, since: notBefore })
    .where("ref", "=", job.ref)
    .where("since", "=", job.notBefore)
    .execute();
}

export async function markJobDelivered(db: Db, ref: string, changeSequence: number, nextDueAt: number): Promise<void> {
  await updateJobs(db)
    .set({ delivered: changeSequence, since: nextDueAt, due_at: nextDueAt })
    .where("ref", "=", ref)
    .execute();
}

export async function clearDeliveredSequence(db: Db, ref: string): Promise<void> {
  await updateJobs(db).set({ delivered: 0 }).where("ref", "=", ref).execute();
}

function toJob({ ref, subject, due_at, since, delivered }: AdcpTables["destination_visits"]): DeliveryJob {
  return { ref, subject, dueAt: due_at, notBefore: since, deliveredSequence: delivered };
}
