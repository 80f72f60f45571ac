import { randomUUID } from "node:crypto";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import {
  appendEvent,
  applyAttempt,
  getEventOutboxId,
  type OutboxEntry,
  type WebhookEvent,
} from "../../domain/adcp/outbox-entry.ts";
import type { Db } from "../types.ts";
import { loadUnsuspendedFilter } from "./caller-suspension.ts";
import { type AdcpTables, withAdcpTables } from "./tables.ts";

// The functions that take a `transaction` must run inside `withWriteLock`.

export async function enqueueEvents(transaction: Db, events: WebhookEvent[], now: number): Promise<void> {
  for await (const batch of iterateInBatches(events)) {
    const existing = await removeEntries(transaction, batch.map(getEventOutboxId));
    const entries = batch.map((event) => appendEvent(existing.get(getEventOutboxId(event)), event, now));
    await insertEntries(transaction, entries);
  }
}

/** Claims up to `maxCount` due entries until `expiresAt`, those with the fewest failures first. Skips suspended callers. */
export async function claimDueEntries(
  transaction: Db,
  { maxCount, now, expiresAt }: { maxCount: number; now: number; expiresAt: number },
): Promise<OutboxEntry[]> {
  const tables = withAdcpTables(transaction);
  const dueIds = tables
    .selectFrom("outbox")
    .select("id")
    .where("due_at", "<=", now)
    .where(await loadUnsuspendedFilter(transaction));
  const rows = await tables
    .updateTable("outbox")
    .set({ claim: randomUUID(), due_at: expiresAt })
    .where("id", "in", dueIds.orderBy("failures").orderBy("due_at").limit(maxCount))
    .returningAll()
    .execute();
  return rows.map(toEntry);
}

/** Resolves to the attempts whose claim was still valid. The others are ignored. */
export async function saveAttempts<Attempt extends { entry: OutboxEntry; shouldRetry: boolean }>(
  transaction: Db,
  attempts: Attempt[],
  now: number,
): Promise<Attempt[]> {
  if (attempts.length === 0) return [];
  const ids = attempts.map(({ entry }) => entry.id);
  const entries = await removeEntries(transaction, ids);
  const savedAttempts: Attempt[] = [];
  for (const attempt of attempts) {
    const { entry, shouldRetry } = attempt;
    const current = entries.get(entry.id);
    // The claim has expired and another instance holds it, or the entry was deleted.
    if (current?.claim !== entry.claim) continue;
    const next = applyAttempt(current, shouldRetry, now);
    if (next) entries.set(entry.id, next);
    else entries.delete(entry.id);
    savedAttempts.push(attempt);
  }
  await insertEntries(transaction, [...entries.values()]);
  return savedAttempts;
}

/** Cancels the backoff of the unclaimed entries among `ids`. */
export async function markEntriesDue(transaction: Db, ids: string[], now: number): Promise<void> {
  if (ids.length === 0) return;
  await withAdcpTables(transaction)
    .updateTable("outbox")
    .set({ due_at: now })
    .where("id", "in", ids)
    .where("claim", "is", null)
    .execute();
}

/** Only for an unshared store, where every claim at startup belongs to a previous process. */
export async function releaseClaims(db: Db, now: number): Promise<void> {
  await withAdcpTables(db)
    .updateTable("outbox")
    .set((row) => ({ claim: null, due_at: now, failures: row("failures", "+", 1) }))
    .where("claim", "is not", null)
    .execute();
}

export async function getNextOutboxDueTime(db: Db): Promise<number | undefined> {
  const query = withAdcpTables(db)
    .selectFrom("outbox")
    .select("due_at")
    .where(await loadUnsuspendedFilter(db))
    .orderBy("due_at")
    .limit(1);
  return (await query.executeTakeFirst())?.due_at;
}

export async function listOutboxEntries(db: Db, subject: string): Promise<OutboxEntry[]> {
  const rows = await withAdcpTables(db).selectFrom("outbox").selectAll().where("subject", "=", subject).execute();
  return rows.map(toEntry);
}

export async function countQueuedWebhooks(db: Db): Promise<number> {
  const { bodyCount, nextBodyCount } = await withAdcpTables(db)
    .selectFrom("outbox")
    .select(({ fn }) => [fn.count<number>("body").as("bodyCount"), fn.count<number>("next_body").as("nextBodyCount")])
    .executeTakeFirstOrThrow();
  return bodyCount + nextBodyCount;
}

async function removeEntries(transaction: Db, ids: string[]): Promise<Map<string, OutboxEntry>> {
  const rows = await withAdcpTables(transaction).deleteFrom("outbox").where("id", "in", ids).returningAll().execute();
  return new Map(rows.map((row) => [row.id, toEntry(row)]));
}

async function insertEntries(transaction: Db, entries: OutboxEntry[]): Promise<void> {
  if (entries.length > 0) await withAdcpTables(transaction).insertInto("outbox").values(entries.map(toRow)).execute();
}

function toEntry({ next_body, failures, due_at, ...row }: AdcpTables["outbox"]): OutboxEntry {
  return { ...row, nextBody: next_body, failureCount: failures, dueAt: due_at };
}

function toRow({ nextBody, failureCount, dueAt, ...entry }: OutboxEntry): AdcpTables["outbox"] {
  return { ...entry, next_body: nextBody, failures: failureCount, due_at: dueAt };
}
