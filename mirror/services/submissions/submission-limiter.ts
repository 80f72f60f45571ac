import type { Logger } from "pino";
import type { Db } from "../../db/types.ts";
import { createClientLimiter } from "./client-limiter.ts";
import type { ClientNetwork } from "./client-networks.ts";
import { type ExceededLimit, refundQuota, reserveQuota, resetDailyQuota } from "./daily-quota.ts";
import type { HostLister, ListingResult } from "./host-lister.ts";

const MAX_RESERVATION_ATTEMPTS = 5;

export interface SubmissionLimiterDependencies {
  db: Db;
  lister: HostLister;
  logger: Logger;
  now(): number;
}

export interface SubmissionLimiter {
  /** Lists a new host under the limits of §9.3. */
  listWithinLimits(host: string, networks: ClientNetwork[]): Promise<ListingResult | ExceededLimit>;
  /** Resolves once the running check of `host`, on any instance, has stored its result. */
  waitForResult(host: string): Promise<void>;
  /** Clears the stored daily counters, and this instance's per-client counters. */
  resetQuota(): Promise<void>;
}

export function createSubmissionLimiter({ db, lister, logger, now }: SubmissionLimiterDependencies): SubmissionLimiter {
  const clientLimiter = createClientLimiter(now);
  const inFlightByHost = new Map<string, Promise<ListingResult>>();
  const loggedRetryAtByCode = new Map<string, number>();

  async function listAndRefund(host: string, reservedAt: number): Promise<ListingResult> {
    const result = await lister.listHost(host, "submission");
    if (result.outcome !== "failed") await refundQuota(db, host, reservedAt, result.outcome !== "unresolved");
    return result;
  }

  async function listWithinQuota(host: string): Promise<ListingResult | ExceededLimit> {
    for (let attempt = 1; ; attempt++) {
      const reservedAt = now();
      const exceededLimit = await reserveQuota(db, host, reservedAt);
      if (!exceededLimit) {
        const listing = listAndRefund(host, reservedAt).finally(() => inFlightByHost.delete(host));
        inFlightByHost.set(host, listing);
        return listing;
      }
      // These two counters include reservations that the in-flight submissions may refund.
      const isRefundable = exceededLimit.code === "daily-limit" || exceededLimit.code === "domain-failure-limit";
      if (!isRefundable || inFlightByHost.size === 0 || attempt === MAX_RESERVATION_ATTEMPTS) return exceededLimit;
      await Promise.allSettled(inFlightByHost.values());
    }
  }

  /** Logs each limit once per window, without the client's address. */
  function logExceededLimit({ code, retryAt }: ExceededLimit): void {
    if (code === "host-rate" || loggedRetryAtByCode.get(code) === retryAt) return;
    loggedRetryAtByCode.set(code, retryAt);
    logger.warn({ code, until: new Date(retryAt).toISOString() }, "submission limit reached");
  }

  async function listWithPermit(host: string, networks: ClientNetwork[]): Promise<ListingResult | ExceededLimit> {
    const permit = await clientLimiter.acquirePermit(networks);
    if ("code" in permit) return permit;
    let result: ListingResult | ExceededLimit | undefined;
    try {
      result = await listWithinQuota(host);
      return result;
    } finally {
      permit.release(result && "outcome" in result ? result.outcome : undefined);
    }
  }

  return {
    async listWithinLimits(host, networks) {
      const result = await listWithPermit(host, networks);
      if ("code" in result) logExceededLimit(result);
      return result;
    },
    waitForResult: async (host) => void (await (inFlightByHost.get(host) ?? lister.waitForRunningCheck(host))),
    async resetQuota() {
      await resetDailyQuota(db);
      clientLimiter.reset();
      loggedRetryAtByCode.clear();
    },
  };
}
