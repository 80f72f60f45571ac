import { groupIntents, type WishGroup } from "../../resolver/intents/group-intents.ts";
import { Refusal } from "../../resolver/intents/refusal.ts";
import type { Resolver } from "../../resolver/types.ts";
import type { ApiError } from "../api/types.ts";
import { toApiError } from "./api-error.ts";

/** A snapshot is reused for this multiple of its load time, so that polling takes a bounded share of the CPU. */
const TTL_PER_LOAD_TIME = 10;

export interface WishSnapshot {
  groups: WishGroup[];
  invalidRecords: ApiError[];
}

export interface WishCache {
  getSnapshot(): Promise<WishSnapshot>;
  /** Rejects with a `Refusal` if the wish has been deleted. */
  getGroup(id: string): Promise<WishGroup>;
  invalidate(): void;
}

/** Loading reads every record, and the page polls for the records that other processes write. */
export function createWishCache(resolver: Pick<Resolver, "listIntents">): WishCache {
  let cached: { snapshot: Promise<WishSnapshot>; expiresAt: number } | undefined;

  async function loadSnapshot(): Promise<WishSnapshot> {
    const invalidRecords: ApiError[] = [];
    const records = await resolver.listIntents({ onInvalidRecord: (error) => invalidRecords.push(toApiError(error)) });
    return { groups: groupIntents(records), invalidRecords };
  }

  function getSnapshot(): Promise<WishSnapshot> {
    const startedAt = performance.now();
    if (cached && startedAt < cached.expiresAt) return cached.snapshot;
    const setExpiry = (): void => {
      entry.expiresAt = startedAt + TTL_PER_LOAD_TIME * (performance.now() - startedAt);
    };
    const entry = { snapshot: loadSnapshot().finally(setExpiry), expiresAt: Infinity };
    cached = entry;
    return entry.snapshot;
  }

  return {
    getSnapshot,
    async getGroup(id) {
      const group = (await getSnapshot()).groups.find((candidate) => candidate.id === id);
      if (!group) throw new Refusal("unknown-code", `No saved wish has the id ${id}.`);
      return group;
    },
    invalidate() {
      cached = undefined;
    },
  };
}
