import { parseQuery, type Query } from "../../discovery/registry/query.ts";
import type { FindResult } from "../../discovery/registry/result.ts";
import { parseWish, type Wish } from "../wish/wish.ts";
import { type DeferredWish, getDeferredWishId, type ReadyWish } from "./deferred-wish.ts";
import type { PersonRecords } from "./intent-database.ts";
import { omitPastDate } from "./omit-past-date.ts";
import type { IntentCallOptions } from "./types.ts";

/** None of these methods contacts a holder. */
export interface DeferredWishService {
  /** Stores a wish until it is published or deleted. Repeating the call returns the stored one. */
  deferWish(query: Query, wish: Wish, options?: IntentCallOptions): Promise<DeferredWish>;
  /** Newest first. A `buyBy` that has passed is omitted. */
  listDeferredWishes(options?: IntentCallOptions): Promise<DeferredWish[]>;
  /** Returns the deferred wishes that a listed holder now matches. Pass each to `begin` to ask the person. */
  checkDeferredWishes(options?: IntentCallOptions): Promise<ReadyWish[]>;
  /** Resolves to whether the wish existed. */
  deleteDeferredWish(id: string, options?: IntentCallOptions): Promise<boolean>;
}

export interface DeferredWishDependencies {
  getPersonRecords(person?: string): PersonRecords;
  findPublishHolders(query: Query, signal?: AbortSignal): Promise<FindResult>;
  clock(): number;
}

export function createDeferredWishService(dependencies: DeferredWishDependencies): DeferredWishService {
  const { getPersonRecords, findPublishHolders, clock } = dependencies;
  const getRepository = (options?: IntentCallOptions) => getPersonRecords(options?.person).deferredWishes;

  async function listDeferredWishes(options?: IntentCallOptions): Promise<DeferredWish[]> {
    const deferredWishes = await getRepository(options).list();
    return Promise.all(
      deferredWishes.map(async (stored) => ({ ...stored, wish: await omitPastDate(stored, clock()) })),
    );
  }

  async function checkWish({ id, query, wish }: DeferredWish, options?: IntentCallOptions): Promise<ReadyWish[]> {
    const repository = getRepository(options);
    const result = await findPublishHolders(query, options?.signal);
    // The wish may have been sent or deleted during the request for the list.
    const stored = await repository.get(id);
    if (!stored || result.outcome === "unavailable") return [];
    const { notifiedAt, ...fields } = stored;
    if (result.outcome === "no-match") {
      if (notifiedAt) await repository.put(fields);
      return [];
    }
    const notifiedWish = { ...fields, notifiedAt: notifiedAt ?? new Date(clock()).toISOString() };
    if (!notifiedAt) await repository.put(notifiedWish);
    return [{ ...notifiedWish, wish, holderCount: result.holders.length, isNew: !notifiedAt }];
  }

  return {
    async deferWish(rawQuery, rawWish, options) {
      const query = parseQuery(rawQuery);
      const wish = await parseWish(rawWish, query, clock());
      const id = getDeferredWishId(query, wish);
      const { deferredWishes, migrate } = getPersonRecords(options?.person);
      // Adds the person to the index that `iteratePeople` reads.
      await migrate({ willWrite: true });
      const existing = await deferredWishes.get(id);
      const deferredWish = { id, createdAt: new Date(clock()).toISOString(), ...existing, query, wish };
      await deferredWishes.put(deferredWish);
      return deferredWish;
    },
    listDeferredWishes,
    async checkDeferredWishes(options) {
      const deferredWishes = await listDeferredWishes(options);
      return (await Promise.all(deferredWishes.map((deferredWish) => checkWish(deferredWish, options)))).flat();
    },
    deleteDeferredWish: (id, options) => getRepository(options).delete(String(id)),
  };
}
