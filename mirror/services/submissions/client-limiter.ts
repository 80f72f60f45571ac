import { LRUCache } from "lru-cache";
import { DAY, HOUR, limits } from "../../../schemas/rules/limits.ts";
import type { ClientNetwork } from "./client-networks.ts";
import type { ExceededLimit } from "./daily-quota.ts";
import type { ListingResult } from "./host-lister.ts";

const MAX_COUNTER_COUNT = 40_000;

/** Each rule counts one outcome per network, in fixed windows. */
const RULES = [
  { outcome: "failed", code: "client-limit", maxCount: limits.failuresPerClientPerDay, windowMs: DAY },
  { outcome: "unresolved", code: "lookup-limit", maxCount: limits.unresolvedNamesPerClientPerHour, windowMs: HOUR },
] as const;

type Outcome = ListingResult["outcome"];

interface Counter extends ExceededLimit {
  outcome: Outcome;
  remainingCount: number;
  inFlight: Set<Promise<void>>;
}

export interface ClientPermit {
  /** `outcome` is undefined if no check ran. */
  release(outcome: Outcome | undefined): void;
}

export interface ClientLimiter {
  /** Waits while the networks' in-flight submissions could reach a limit by failing. */
  acquirePermit(networks: ClientNetwork[]): Promise<ClientPermit | ExceededLimit>;
  reset(): void;
}

/** The counters are in memory, because no client address may be stored (§9.3). */
export function createClientLimiter(now: () => number): ClientLimiter {
  const countersByKey = new LRUCache<string, Counter>({ max: MAX_COUNTER_COUNT });

  function getCounters({ cidr, limitFactor }: ClientNetwork): Counter[] {
    return RULES.map(({ outcome, code, maxCount, windowMs }) => {
      const retryAt = (Math.floor(now() / windowMs) + 1) * windowMs;
      const key = `${code} ${retryAt} ${cidr}`;
      const counter = countersByKey.get(key) ?? {
        outcome,
        code,
        retryAt,
        remainingCount: maxCount * limitFactor,
        inFlight: new Set(),
      };
      countersByKey.set(key, counter);
      return counter;
    });
  }

  async function acquirePermit(networks: ClientNetwork[]): Promise<ClientPermit | ExceededLimit> {
    for (;;) {
      const counters = networks.flatMap(getCounters);
      const exhaustedCounter = counters.find(({ remainingCount }) => remainingCount <= 0);
      if (exhaustedCounter) return { code: exhaustedCounter.code, retryAt: exhaustedCounter.retryAt };
      const saturatedCounter = counters.find(({ remainingCount, inFlight }) => inFlight.size >= remainingCount);
      if (!saturatedCounter) return createPermit(counters);
      await Promise.race(saturatedCounter.inFlight);
    }
  }

  return { acquirePermit, reset: () => countersByKey.clear() };
}

function createPermit(counters: Counter[]): ClientPermit {
  let notifyWaiters = (): void => {};
  const completion = new Promise<void>((resolve) => {
    notifyWaiters = resolve;
  });
  for (const { inFlight } of counters) inFlight.add(completion);
  return {
    release(outcome) {
      for (const counter of counters) {
        counter.inFlight.delete(completion);
        if (counter.outcome === outcome) counter.remainingCount--;
      }
      notifyWaiters();
    },
  };
}
