import { createHash } from "node:crypto";
import type { Wish } from "../wish/wish.ts";
import type { AttemptDraft } from "./record.ts";

// The digests are stored in record ids and tombstones, so their inputs must not change.

const DIGEST_LENGTH = 24;

/** Copies only the fields of `holder` and `query` that a record stores. */
export function createDraft(
  holder: AttemptDraft["holder"],
  query: AttemptDraft["query"],
  wish: Wish,
  requestId?: string,
): AttemptDraft {
  return {
    requestIds: requestId ? [requestId] : [],
    holder: { host: holder.host, operator: holder.operator, url: holder.url },
    query: { country: query.country, category: query.category },
    wish,
  };
}

export function getWishDigest(wish: Wish): string {
  return computeDigest(getWishContent(foldCase(wish)));
}

/** The digest in the ids that 0.1.0 wrote. */
export function getCaseSensitiveDigest(wish: Wish): string {
  return computeDigest(getWishContent(wish));
}

export function isSameWish(first: Wish, second: Wish): boolean {
  return getWishDigest(first) === getWishDigest(second);
}

/** Two attempts that share a key are the same wish for the same server, or for the same host and query. */
export function getDeduplicationKeys(draft: AttemptDraft): string[] {
  return getCaseSensitiveKeys({ ...draft, wish: foldCase(draft.wish) });
}

/** The keys in the tombstones that 0.1.0 wrote. */
export function getCaseSensitiveKeys({ holder, query, wish }: AttemptDraft): string[] {
  const destinations = [[holder.url], [holder.host, query.country, query.category]];
  return destinations.map((destination) => computeDigest([destination, getWishContent(wish)]));
}

/** The conversion to upper case makes `ß` equal to `SS`. */
function foldCase(wish: Wish): Wish {
  const foldText = (text: string): string => text.toUpperCase().toLowerCase();
  const { statement, niceToHave } = wish;
  return { ...wish, statement: foldText(statement), niceToHave: niceToHave && foldText(niceToHave) };
}

/** Omits `language`, which describes the statement and does not change the wish. */
function getWishContent(wish: Wish): unknown[] {
  return [wish.statement, wish.niceToHave, wish.buyBy, wish.hiddenLimit, wish.currency];
}

export function computeDigest(parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, DIGEST_LENGTH);
}
