import { DAY, limits } from "../../../schemas/rules/limits.ts";
import type { ProblemCode } from "../../../schemas/rules/problems.ts";
import { getRegistrableDomain } from "../../../schemas/rules/scope.ts";
import {
  decrementDailyCount,
  deleteDailyCounts,
  getDailyCount,
  incrementDailyCount,
} from "../../db/daily-counter-repository.ts";
import { endHostWindow, startHostWindow } from "../../db/submission-repository.ts";
import type { Db } from "../../db/types.ts";
import { toDayNumber } from "../../domain/history.ts";

// Counter names are stored.
const NEW_HOSTS_COUNTER = "new hosts";
const LISTINGS_PREFIX = "listed:";
const FAILURES_PREFIX = "failed:";

export interface ExceededLimit {
  code: ProblemCode;
  retryAt: number;
}

/**
 * §9.3: starts the host's window and counts the submission as a new host and as a failure of its domain, or does
 * none of these. `refundQuota` reverts the counts that the outcome does not justify.
 */
export function reserveQuota(db: Db, host: string, now: number): Promise<ExceededLimit | undefined> {
  const retryAt = (toDayNumber(now) + 1) * DAY;
  return db.transaction().execute(async (transaction): Promise<ExceededLimit | undefined> => {
    const listingCount = await getDailyCount(transaction, getListingCounterName(host), now);
    if (listingCount >= limits.listingsPerDomainPerDay) return { code: "domain-limit", retryAt };
    const openWindow = await startHostWindow(transaction, host, now);
    if (openWindow) return { code: "host-rate", retryAt: openWindow.endsAt };

    if (!(await incrementDailyCount(transaction, NEW_HOSTS_COUNTER, limits.newHostsPerDay, now))) {
      await endHostWindow(transaction, host);
      return { code: "daily-limit", retryAt };
    }
    if (!(await incrementDailyCount(transaction, getFailureCounterName(host), limits.failuresPerDomainPerDay, now))) {
      await decrementDailyCount(transaction, NEW_HOSTS_COUNTER, now);
      await endHostWindow(transaction, host);
      return { code: "domain-failure-limit", retryAt };
    }
    return undefined;
  });
}

/** Decrements the domain's failure counter and, unless `hasFetched`, the counter of new hosts. */
export async function refundQuota(db: Db, host: string, reservedAt: number, hasFetched: boolean): Promise<void> {
  await db.transaction().execute(async (transaction) => {
    if (!hasFetched) await decrementDailyCount(transaction, NEW_HOSTS_COUNTER, reservedAt);
    await decrementDailyCount(transaction, getFailureCounterName(host), reservedAt);
  });
}

/** Returns false if the host's domain has reached `limits.listingsPerDomainPerDay`. */
export function countDomainListing(db: Db, host: string, now: number): Promise<boolean> {
  return incrementDailyCount(db, getListingCounterName(host), limits.listingsPerDomainPerDay, now);
}

export function getNewHostCount(db: Db, now: number): Promise<number> {
  return getDailyCount(db, NEW_HOSTS_COUNTER, now);
}

export async function resetDailyQuota(db: Db): Promise<void> {
  for (const prefix of [NEW_HOSTS_COUNTER, LISTINGS_PREFIX, FAILURES_PREFIX]) await deleteDailyCounts(db, prefix);
}

function getListingCounterName(host: string): string {
  return `${LISTINGS_PREFIX}${getRegistrableDomain(host)}`;
}

/** The apex and `www` have their own counters, so failures under wildcard DNS cannot lock out a domain's main site. */
function getFailureCounterName(host: string): string {
  const domain = getRegistrableDomain(host);
  return `${FAILURES_PREFIX}${host === domain || host === `www.${domain}` ? host : `*.${domain}`}`;
}
