import { deleteHostObjects } from "./log/object-repository.ts";
import type { Db } from "./types.ts";

/** A withdrawal deletes the host's content (§6.3). Only its name and the time remain, for the status page. */
export async function saveWithdrawal(db: Db, host: string, at: number): Promise<void> {
  await db
    .insertInto("withdrawals")
    .values({ host, at })
    .onConflict((conflict) => conflict.column("host").doUpdateSet({ at }))
    .execute();
  await deleteHostObjects(db, host);
}

export async function findWithdrawalTime(db: Db, host: string): Promise<number | undefined> {
  return (await db.selectFrom("withdrawals").select("at").where("host", "=", host).executeTakeFirst())?.at;
}

export async function deleteWithdrawal(db: Db, host: string): Promise<void> {
  await db.deleteFrom("withdrawals").where("host", "=", host).execute();
}
