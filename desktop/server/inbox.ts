import { isDeepStrictEqual } from "node:util";
import type { PollOptions } from "../../resolver/intents/types.ts";
import type { Resolver } from "../../resolver/types.ts";
import { getErrorMessage } from "../../schemas/rules/errors.ts";
import { coalesce } from "../../util/coalesce.ts";
import type { InboxCounts } from "../api/types.ts";
import { createNotificationThrottle } from "./notification-throttle.ts";

/** `matches`: a poll returned new matches. `holder-listed`: a deferred wish has a matching holder. */
export type NotificationKind = "matches" | "holder-listed";

interface InboxDependencies {
  resolver: Pick<Resolver, "pollMatches" | "listSavedMatches" | "checkDeferredWishes" | "listDeferredWishes">;
  closeSignal: AbortSignal;
  onCountsChange(counts: InboxCounts): void;
  onNotification(kind: NotificationKind): void;
}

/** No method rejects: a failure is reported as a process warning, and the next call tries again. */
export interface Inbox {
  getCounts(): InboxCounts;
  /** Reads the counts from the store, which other processes also write. */
  refreshCounts(): Promise<void>;
  pollAndNotify(options: PollOptions): Promise<void>;
  checkDeferredWishes(): Promise<void>;
}

export function createInbox({
  resolver,
  closeSignal: signal,
  onCountsChange,
  onNotification,
}: InboxDependencies): Inbox {
  let counts: InboxCounts = { unreadMatchCount: 0, readyWishCount: 0 };
  const throttle = createNotificationThrottle(Date.now);
  const refreshCounts = coalesce(() => updateCounts().catch(reportError));

  function reportError(error: unknown): undefined {
    if (!signal.aborted) process.emitWarning(`Cannot check for new matches or holders: ${getErrorMessage(error)}`);
  }

  async function readCounts(): Promise<InboxCounts> {
    const unreadMatches = (await resolver.listSavedMatches()).filter(({ isRead }) => !isRead);
    throttle.setUnreadWishes(unreadMatches.map(({ wish }) => wish));
    return {
      unreadMatchCount: unreadMatches.length,
      readyWishCount: (await resolver.listDeferredWishes()).filter(({ notifiedAt }) => notifiedAt).length,
    };
  }

  async function updateCounts(): Promise<void> {
    const nextCounts = await readCounts();
    if (isDeepStrictEqual(nextCounts, counts)) return;
    counts = nextCounts;
    onCountsChange(counts);
  }

  return {
    getCounts: () => counts,
    refreshCounts,

    async pollAndNotify(options) {
      const polls = (await resolver.pollMatches({ ...options, signal }).catch(reportError)) ?? [];
      await refreshCounts();
      const matchedWishes = polls.flatMap(({ wish, matches }) => (matches.length > 0 ? wish : []));
      if (throttle.tryStartCooldown(matchedWishes)) onNotification("matches");
    },

    async checkDeferredWishes() {
      const readyWishes = await resolver.checkDeferredWishes({ signal }).catch(reportError);
      await refreshCounts();
      if (readyWishes?.some(({ isNew }) => isNew)) onNotification("holder-listed");
    },
  };
}
