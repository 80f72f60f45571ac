import { limits } from "../../schemas/rules/limits.ts";
import { toDayNumber } from "../domain/history.ts";
import { TOMBSTONE_RETENTION_MS } from "./host-table.ts";
import type { Db } from "./types.ts";

export async function pruneExpiredRows(db: Db, now: number): Promise<void> {
  await db
    .deleteFrom("submissions")
    .where("at", "<", now - limits.resubmitIntervalMs)
    .execute();
  await db.deleteFrom("daily_counts").where("day", "<", toDayNumber(now)).execute();
  await db
    .deleteFrom("hosts")
    .where("record", "is", null)
    .where("written_at", "<", now - TOMBSTONE_RETENTION_MS)
    .execute();
  await db.deleteFrom("leases").where("expires_at", "<", now).execute();
}
