import type { Query } from "../../discovery/registry/query.ts";
import { parseWish, type Wish } from "../wish/wish.ts";
import { Refusal } from "./refusal.ts";

/** Returns a stored wish without its `buyBy` if that date is before `now`, so that the wish can still be sent. */
export async function omitPastDate({ wish, query }: { wish: Wish; query: Query }, now: number): Promise<Wish> {
  if (wish.buyBy === undefined) return wish;
  try {
    return await parseWish(wish, query, now);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "bad-date") throw error;
    return parseWish({ ...wish, buyBy: undefined }, query, now);
  }
}
