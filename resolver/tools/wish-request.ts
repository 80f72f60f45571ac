import { parseQuery, type Query } from "../../discovery/registry/query.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { isSameWish } from "../intents/deduplication.ts";
import { parseWish, type Wish } from "../wish/wish.ts";
import { readBoolean, readPositiveInteger, readString } from "./parse-arguments.ts";
import type { ToolArguments } from "./types.ts";

export type WishPurpose = "publish" | "search";

/** The normalized arguments of a publish or a search. */
export interface WishRequest {
  purpose: WishPurpose;
  query: Query;
  wish: Wish;
  limit?: number;
  askAgain?: boolean;
  /** The `intentCode` of the wish that this one replaces. */
  replaces?: string;
  /** Whether the wish is stored if no holder matches. */
  defer?: boolean;
}

export async function parseWishRequest(purpose: WishPurpose, args: ToolArguments): Promise<WishRequest> {
  const query = parseQuery(args);
  // Only the calendar differs between clocks here; `begin` repeats the check of buyBy with the resolver's clock.
  const wish = await parseWish(args as unknown as Wish, query, 0);
  return {
    purpose,
    query,
    wish,
    limit: readPositiveInteger(args, "limit"),
    askAgain: readBoolean(args, "askAgain"),
    replaces: readString(args, "replaces"),
    defer: readBoolean(args, "defer"),
  };
}

/**
 * Refuses a requestId that belongs to another tool or wish. A model that continues waiting may omit optional
 * arguments, so only those that it passed are compared.
 */
export function assertSameRequest(
  purpose: WishPurpose,
  request: WishRequest | undefined,
  original: { purpose: string; query: Query; wish?: Wish },
): void {
  const { query, wish } = request ?? original;
  const isSameQuery = query.country === original.query.country && query.category === original.query.category;
  const isSameContent = !wish || !original.wish || isSameWish({ ...original.wish, ...wish }, original.wish);
  if (purpose === original.purpose && isSameQuery && isSameContent) return;
  throw new IstoError("input", "This requestId belongs to another wish, so nothing was sent. Omit it for a new wish.");
}
