import { LRUCache } from "lru-cache";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { HOUR, MINUTE } from "../../../schemas/rules/limits.ts";
import { isOpen } from "../../intents/record.ts";
import type { Resolver } from "../../types.ts";

const MAX_TRACKED_PERSON_COUNT = 100_000;

export interface StorageLimits {
  /** New publishes and searches, each of which can store a prompt. */
  requestsPerHour: number;
  storedWishCount: number;
}

export const DEFAULT_STORAGE_LIMITS: StorageLimits = { requestsPerHour: 120, storedWishCount: 200 };

/** Counts one event. Returns 0 if it is allowed, and otherwise the milliseconds until the person's window ends. */
export type RateLimiter = (person: string) => number;

/** A fixed window per person, counted in this process. */
export function createRateLimiter(maxCount: number, windowMs: number): RateLimiter {
  const windows = new LRUCache<string, { count: number }>({
    maxSize: MAX_TRACKED_PERSON_COUNT,
    sizeCalculation: () => 1,
    ttl: windowMs,
  });
  return (person) => {
    const window = windows.get(person) ?? { count: 0 };
    if (window.count === 0) windows.set(person, window);
    return ++window.count <= maxCount ? 0 : Math.max(1, windows.getRemainingTTL(person));
  };
}

/** Bounds what one person can store. The limits apply in `begin`, before the person is asked. */
export function limitStorage(resolver: Resolver, { requestsPerHour, storedWishCount }: StorageLimits): Resolver {
  const countRequest = createRateLimiter(requestsPerHour, HOUR);

  /** Deletes the oldest records that are not open at a holder, until one more fits. */
  async function freeCapacity(person: string): Promise<void> {
    const records = await resolver.listIntents({ person });
    const excessCount = records.length + 1 - storedWishCount;
    if (excessCount <= 0) return;
    const closedRecords = records.filter((record) => record.state !== "sending" && !isOpen(record));
    if (closedRecords.length < excessCount) {
      throw new IstoError("refused", `A person can have at most ${storedWishCount} open wishes. Withdraw one first.`);
    }
    for (const { id } of closedRecords.slice(-excessCount)) await resolver.deleteIntent(id, { person });
  }

  return {
    ...resolver,
    async deferWish(query, wish, options) {
      if ((await resolver.listDeferredWishes(options)).length >= storedWishCount) {
        throw new IstoError(
          "refused",
          `A person can have at most ${storedWishCount} deferred wishes. Withdraw one first.`,
        );
      }
      return resolver.deferWish(query, wish, options);
    },
    async begin(query, options = {}) {
      const { person = "", purpose } = options;
      const retryAfterMs = countRequest(person);
      if (retryAfterMs > 0) {
        const minuteCount = Math.ceil(retryAfterMs / MINUTE);
        throw new IstoError(
          "unavailable",
          `The limit of ${requestsPerHour} publishes and searches per hour resets in ${minuteCount} minutes.`,
        );
      }
      if (purpose === "publish") await freeCapacity(person);
      return resolver.begin(query, options);
    },
  };
}
