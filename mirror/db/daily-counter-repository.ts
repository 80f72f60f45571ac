import { sql } from "kysely";
import { toDayNumber } from "../domain/history.ts";
import { precompileQuery } from "./precompile-query.ts";
import type { Db } from "./types.ts";

const upsertCount = precompileQuery((db, day: number, name: string, amount: number, maxCount: number) =>
  db
    .insertInto("daily_counts")
    .values({ day, name, count: amount })
    .onConflict((conflict) =>
      conflict
        .columns(["day", "name"])
        .doUpdateSet({ count: sql`daily_counts.count + excluded.count` })
        .where("daily_counts.count", "<", maxCount),
    )
    .returning("count"),
);

const selectCount = precompileQuery((db, day: number, name: string) =>
  db.selectFrom("daily_counts").select("count").where("day", "=", day).where("name", "=", name),
);

/**
 * Adds `amount` to the counter for the UTC day of `now`, or returns false if it has reached `maxCount`.
 * A single statement, so concurrent instances cannot exceed the limit.
 */
export async function incrementDailyCount(
  db: Db,
  name: string,
  maxCount: number,
  now: number,
  amount = 1,
): Promise<boolean> {
  return (await upsertCount(db, toDayNumber(now), name, amount, maxCount)).length > 0;
}

/** Reverts one increment that was made at `incrementedAt`. */
export async function decrementDailyCount(db: Db, name: string, incrementedAt: number): Promise<void> {
  await db
    .updateTable("daily_counts")
    .set({ count: sql`count - 1` })
    .where("day", "=", toDayNumber(incrementedAt))
    .where("name", "=", name)
    .where("count", ">", 0)
    .execute();
}

export async function getDailyCount(db: Db, name: string, now: number): Promise<number> {
  return (await selectCount(db, toDayNumber(now), name))[0]?.count ?? 0;
}

/** Deletes every counter whose name starts with `prefix`, which must contain no LIKE wildcard. */
export async function deleteDailyCounts(db: Db, prefix: string): Promise<void> {
  await db.deleteFrom("daily_counts").where("name", "like", `${prefix}%`).execute();
}
