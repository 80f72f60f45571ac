import type { Query } from "../../discovery/registry/query.ts";
import type { Wish } from "../wish/wish.ts";
import { getDeferredWishId } from "./deferred-wish.ts";
import type { PersonRecords } from "./intent-database.ts";
import type { WishCopies } from "./record.ts";
import { getWishCopies } from "./replacement.ts";

/** What the selection of a holder reads from a person's wishes. */
export interface StoredWishLookup {
  /** Rejects with `unknown-code` unless the person has a wish with `intentCode`. */
  getCopies(person: string | undefined, intentCode: string): Promise<WishCopies>;
  findDeferredId(person: string | undefined, query: Query, wish: Wish): Promise<string | undefined>;
}

export function createStoredWishLookup(getPersonRecords: (person?: string) => PersonRecords): StoredWishLookup {
  return {
    getCopies: (person, intentCode) => getWishCopies(getPersonRecords(person), intentCode),
    findDeferredId: async (person, query, wish) =>
      (await getPersonRecords(person).deferredWishes.get(getDeferredWishId(query, wish)))?.id,
  };
}
