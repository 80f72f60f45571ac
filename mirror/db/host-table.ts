import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import { DAY } from "../../schemas/rules/limits.ts";
import type { HostRecord } from "../domain/host-record.ts";
import type { Revisions } from "../domain/snapshot-head.ts";
import { parseHostRecord, serializeHostRecord } from "./host-record-codec.ts";
import type { Db } from "./types.ts";

/** The SQLite engine blocks the event loop, so no statement handles more rows than this. */
export const MAX_BATCH_SIZE = 250;
export const TOMBSTONE_RETENTION_MS = DAY;

/** New records by host. Undefined marks a deleted host. */
export type HostChanges = Map<string, HostRecord | undefined>;

export function loadRevisions(db: Db): Promise<Revisions> {
  return db.selectFrom("revisions").select(["latest", "material as significant"]).executeTakeFirstOrThrow();
}

/** Reads every change with a revision greater than `sinceRevision`. */
export async function loadHostChanges(db: Db, sinceRevision: number): Promise<HostChanges> {
  const changes: HostChanges = new Map();
  let cursor = { revision: sinceRevision + 1, host: "" };
  for (;;) {
    const rows = await db
      .selectFrom("hosts")
      .select(["host", "record", "revision"])
      .where(sql<boolean>`(revision, host) > (${cursor.revision}, ${cursor.host})`)
      .orderBy("revision")
      .orderBy("host")
      .limit(MAX_BATCH_SIZE)
      .execute();
    for (const { host, record } of rows) changes.set(host, record === null ? undefined : parseHostRecord(record));
    if (rows.length < MAX_BATCH_SIZE) return changes;
    cursor = rows.at(-1) ?? cursor;
    await setImmediate();
  }
}

export async function saveHostChanges(db: Db, changes: HostChanges, revisions: Revisions, now: number): Promise<void> {
  const columns = { revision: revisions.latest, written_at: now };
  const rows = [...changes].map(([host, record]) => ({
    host,
    record: record ? serializeHostRecord(record) : null,
    ...columns,
  }));
  await db.updateTable("revisions").set({ latest: revisions.latest, material: revisions.significant }).execute();
  await db
    .insertInto("hosts")
    .values(rows)
    .onConflict((conflict) =>
      conflict.column("host").doUpdateSet((row) => ({ record: row.ref("excluded.record"), ...columns })),
    )
    .execute();
}
