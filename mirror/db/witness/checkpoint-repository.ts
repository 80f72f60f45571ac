import type { SignedCheckpoint } from "../../../discovery/evidence/evidence-schema.ts";
import type { Db } from "../types.ts";

const MAX_REFUSED_CHECKPOINT_COUNT = 64;

export function findCosignedCheckpoint(db: Db, origin: string): Promise<SignedCheckpoint | undefined> {
  const query = db.selectFrom("cosigned_checkpoints").select(["log_key as logKey", "note"]);
  return query.where("origin", "=", origin).executeTakeFirst();
}

export async function saveCosignedCheckpoint(db: Db, origin: string, checkpoint: SignedCheckpoint): Promise<void> {
  const columns = { log_key: checkpoint.logKey, note: checkpoint.note };
  await db
    .insertInto("cosigned_checkpoints")
    .values({ origin, ...columns })
    .onConflict((conflict) => conflict.column("origin").doUpdateSet(columns))
    .execute();
}

export function listRefusedCheckpoints(db: Db): Promise<(SignedCheckpoint & { body: string })[]> {
  return db.selectFrom("refused_checkpoints").select(["body", "log_key as logKey", "note"]).execute();
}

/** Resolves to false if the checkpoint is already stored or the table is full. */
export async function saveRefusedCheckpoint(db: Db, body: string, checkpoint: SignedCheckpoint): Promise<boolean> {
  const rows = await db.selectFrom("refused_checkpoints").select("body").execute();
  if (rows.length >= MAX_REFUSED_CHECKPOINT_COUNT || rows.some((row) => row.body === body)) return false;
  const row = { body, log_key: checkpoint.logKey, note: checkpoint.note };
  await db.insertInto("refused_checkpoints").values(row).execute();
  return true;
}

export async function deleteRefusedCheckpoint(db: Db, body: string): Promise<void> {
  await db.deleteFrom("refused_checkpoints").where("body", "=", body).execute();
}
