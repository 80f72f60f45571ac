import type { Query } from "../../discovery/registry/query.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { ignoreInvalidRecord, openRecords } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";
import type { Wish } from "../wish/wish.ts";
import { computeDigest, getWishDigest } from "./deduplication.ts";

const DEFERRED_ID_PREFIX = "isto-deferred-";
const DEFERRED_ID_PATTERN = new RegExp(`^${DEFERRED_ID_PREFIX}[0-9a-f]{1,64}$`);

/** A wish that is stored locally until a matching holder is listed. No holder has received it. */
export interface DeferredWish {
  id: string;
  query: Query;
  wish: Wish;
  /** ISO 8601 */
  createdAt: string;
  /** When `checkDeferredWishes` first found a matching holder. Absent while there is none. */
  notifiedAt?: string;
}

export interface ReadyWish extends DeferredWish {
  holderCount: number;
  /** No previous check has reported this wish. */
  isNew: boolean;
}

export function isDeferredWishId(
  intentCode: string | undefined,
): intentCode is `${typeof DEFERRED_ID_PREFIX}${string}` {
  return DEFERRED_ID_PATTERN.test(String(intentCode));
}

/** Omits the language and `buyBy`, so that a send with a wider query or another date also deletes the deferred wish. */
export function getDeferredWishId({ country, category }: Query, wish: Wish): string {
  return `${DEFERRED_ID_PREFIX}${computeDigest([country, category, getWishDigest({ ...wish, buyBy: undefined })])}`;
}

export function openDeferredWishRepository(store: Store) {
  const isValid = (value: unknown): boolean =>
    isObject(value) && typeof value.createdAt === "string" && isObject(value.query) && isObject(value.wish);
  const records = openRecords<DeferredWish>(store, { name: "deferred", version: 1, isValid });
  const list = async (): Promise<DeferredWish[]> =>
    (await records.listValid()).values.sort((first, second) => second.createdAt.localeCompare(first.createdAt));

  return {
    list,
    get: (id: string) => records.get(id).catch(ignoreInvalidRecord),
    put: (deferredWish: DeferredWish) => records.put(deferredWish.id, deferredWish),
    /** Resolves to whether the wish existed. */
    async delete(id: string): Promise<boolean> {
      if ((await store.get("deferred", id)) === undefined) return false;
      await records.delete(id);
      return true;
    },
    async clear(): Promise<void> {
      for (const { id } of await list()) await records.delete(id);
      await store.clear?.("deferred");
    },
  };
}
