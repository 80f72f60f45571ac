import type { Problem } from "../../schemas/rules/problems.ts";
import type { Comparison, HostRecord, LastCheck } from "../domain/host-record.ts";

const STORED_LISTING_STATUSES = {
  requested: "asks",
  notRequested: "silent",
  withdrawn: "withdrawn",
  unusable: "unusable",
} as const;

const LISTING_STATUSES = {
  asks: "requested",
  silent: "notRequested",
  withdrawn: "withdrawn",
  unusable: "unusable",
} as const;

/** `HostRecord` with its stored property names and values. */
interface StoredHostRecord extends Omit<HostRecord, "lastCheck" | "retryCount" | "comparison"> {
  last?: Omit<LastCheck, "listingStatus" | "problems"> & {
    descriptor: keyof typeof LISTING_STATUSES;
    problems: (Problem & { server?: string })[];
  };
  retries?: number;
  /** Version 0.1.0 stored `leaving` for a dropped host during its grace period. */
  comparison?: Omit<Comparison, "claim"> & { claim: Comparison["claim"] | "leaving" };
}

export function serializeHostRecord({ lastCheck, retryCount, ...rest }: HostRecord): string {
  const last = lastCheck && {
    at: lastCheck.at,
    slow: lastCheck.slow,
    descriptor: STORED_LISTING_STATUSES[lastCheck.listingStatus],
    problems: lastCheck.problems.map(({ serverUrl, ...problem }) => ({ ...problem, server: serverUrl })),
  };
  return JSON.stringify({ ...rest, last, retries: retryCount } satisfies StoredHostRecord);
}

/** Lists every property, because V8 gives each object that is built with a spread a hidden class of its own. */
export function parseHostRecord(json: string): HostRecord {
  const stored: StoredHostRecord = JSON.parse(json);
  const { last, comparison } = stored;
  return {
    host: stored.host,
    dueAt: stored.dueAt,
    entry: stored.entry,
    listedAt: stored.listedAt,
    passedAt: stored.passedAt,
    failingSince: stored.failingSince,
    lastCheck: last && {
      at: last.at,
      slow: last.slow,
      listingStatus: LISTING_STATUSES[last.descriptor],
      problems: last.problems.map(({ server, ...problem }) => (server ? { ...problem, serverUrl: server } : problem)),
    },
    retryCount: stored.retries,
    recheckBy: stored.recheckBy,
    history: stored.history,
    comparison:
      comparison?.claim === "leaving" ? { ...comparison, claim: "dropped" as const } : (comparison as Comparison),
  } satisfies Record<keyof HostRecord, unknown>;
}
