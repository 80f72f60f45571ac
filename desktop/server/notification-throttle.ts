import { getWishDigest } from "../../resolver/intents/deduplication.ts";
import type { Wish } from "../../resolver/wish/wish.ts";
import { HOUR } from "../../schemas/rules/limits.ts";

/** Longer than a poll interval, within which every holder of a wish reports its matches. */
const COOLDOWN_MS = HOUR;

/** Each holder of a wish is polled at its own time. Their matches share one notification until they are read. */
export function createNotificationThrottle(clock: () => number) {
  const notifiedAtByDigest = new Map<string, number>();
  let unreadDigests = new Set<string>();
  return {
    /** `wishes` are all those that have an unread match. The cooldown of any other wish ends. */
    setUnreadWishes(wishes: Wish[]): void {
      unreadDigests = new Set([...new Set(wishes)].map(getWishDigest));
      for (const digest of notifiedAtByDigest.keys()) if (!unreadDigests.has(digest)) notifiedAtByDigest.delete(digest);
    },

    /** Returns whether new matches of `wishes` need a notification, and starts their cooldown if so. */
    tryStartCooldown(wishes: Wish[]): boolean {
      const now = clock();
      // The person may have read the new matches in an agent app before this poll.
      const digests = wishes.map(getWishDigest).filter((digest) => unreadDigests.has(digest));
      const isDue = digests.some((digest) => Math.abs(now - (notifiedAtByDigest.get(digest) ?? 0)) >= COOLDOWN_MS);
      if (isDue) for (const digest of digests) notifiedAtByDigest.set(digest, now);
      return isDue;
    },
  };
}
