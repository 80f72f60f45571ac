import type { Db, Tables } from "./types.ts";

export type KeyRow = Tables["keys"];

/** Resolves to false if that purpose and state already has a key, so concurrent instances agree on one. */
export async function insertKey(db: Db, key: KeyRow): Promise<boolean> {
  const row = await db
    .insertInto("keys")
    .values(key)
    .onConflict((conflict) => conflict.doNothing())
    .returning("id")
    .executeTakeFirst();
  return row !== undefined;
}

export function getSigningKeyRow(db: Db, purpose: KeyRow["purpose"]): Promise<KeyRow> {
  return db
    .selectFrom("keys")
    .selectAll()
    .where("purpose", "=", purpose)
    .where("state", "=", "signing")
    .executeTakeFirstOrThrow();
}

/** The signing key comes first. */
export async function listSnapshotKeyIds(db: Db): Promise<string[]> {
  const query = db.selectFrom("keys").select("id").where("purpose", "=", "snapshots").orderBy("state", "desc");
  return (await query.execute()).map(({ id }) => id);
}

/** Replaces the snapshot signing key with the next key. Resolves to false, with no change, if there is none. */
export function replaceSnapshotKey(db: Db): Promise<boolean> {
  return db.transaction().execute(async (transaction) => {
    const deleteKey = (state: KeyRow["state"]) =>
      transaction.deleteFrom("keys").where("purpose", "=", "snapshots").where("state", "=", state);
    const nextKey = await deleteKey("next").returningAll().executeTakeFirst();
    if (!nextKey) return false;
    await deleteKey("signing").execute();
    return insertKey(transaction, { ...nextKey, state: "signing" });
  });
}
