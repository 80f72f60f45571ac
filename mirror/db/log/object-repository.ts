import type { LogObject } from "../../../discovery/log/leaf.ts";
import type { Db } from "../types.ts";

export interface HostObject extends LogObject {
  host: string;
}

export async function saveLogObjects(db: Db, objects: HostObject[]): Promise<void> {
  await db
    .insertInto("log_objects")
    .values(objects)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function findLogObject(db: Db, sha256: string): Promise<string | undefined> {
  return (await db.selectFrom("log_objects").select("body").where("sha256", "=", sha256).executeTakeFirst())?.body;
}

/** Deletes every object of `host` except its current entry, which mirrors need. Resolves to their number. */
export async function deleteHostObjects(db: Db, host: string): Promise<number> {
  const currentEntry = db
    .selectFrom("log_hosts")
    .select("entry_object")
    .where("host", "=", host)
    .where("entry_object", "is not", null);
  const query = db.deleteFrom("log_objects").where("host", "=", host).where("sha256", "not in", currentEntry);
  return Number((await query.executeTakeFirst()).numDeletedRows);
}

/** Deletes the objects that state why `host` was removed. */
export async function deleteRemovalObjects(db: Db, host: string): Promise<void> {
  const removals = db.selectFrom("log_leaves").select("object").where("host", "=", host).where("type", "=", "removed");
  await db.deleteFrom("log_objects").where("sha256", "in", removals).execute();
}
