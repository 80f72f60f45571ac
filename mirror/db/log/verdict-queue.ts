import type { LogObject } from "../../../discovery/log/leaf.ts";
import type { Db } from "../types.ts";
import { saveLogObjects } from "./object-repository.ts";
import type { LogTables } from "./tables.ts";

/** The next snapshot appends a `verdict` leaf for `object`. `transaction` must hold the write lock. */
export async function queueVerdictLeaf(
  transaction: Db,
  { host, time, object }: { host: string; time: number; object: LogObject },
): Promise<void> {
  const last = await transaction
    .selectFrom("log_queue")
    .select("position")
    .orderBy("position", "desc")
    .limit(1)
    .executeTakeFirst();
  const row = { position: (last?.position ?? 0) + 1, host, time, object: object.sha256 };
  await transaction.insertInto("log_queue").values(row).execute();
  await saveLogObjects(transaction, [{ ...object, host }]);
}

export function listQueuedVerdicts(db: Db): Promise<LogTables["log_queue"][]> {
  return db.selectFrom("log_queue").selectAll().orderBy("position").execute();
}

export async function deleteQueuedVerdicts(db: Db, lastPosition: number): Promise<void> {
  await db.deleteFrom("log_queue").where("position", "<=", lastPosition).execute();
}
