import type { Query } from "../../discovery/registry/query.ts";
import { createAmbiguousNumberRefusal, findAmbiguousNumbers, parseWish, type Wish } from "../wish/wish.ts";
import type { ConfirmationRepository } from "./confirmation-repository.ts";
import { getWishDigest } from "./deduplication.ts";

/** Like `parseWish`, and also rejects a possible phone number unless the person has confirmed `not-phone`. */
export async function parseConfirmedWish(
  confirmations: ConfirmationRepository,
  rawWish: Wish,
  query: Query,
  now: number,
): Promise<Wish> {
  const wish = await parseWish(rawWish, query, now);
  const ambiguousNumbers = await findAmbiguousNumbers(wish, query.country);
  if (ambiguousNumbers.length === 0 || (await confirmations.has(`not-phone ${getWishDigest(wish)}`))) return wish;
  throw createAmbiguousNumberRefusal(ambiguousNumbers);
}
