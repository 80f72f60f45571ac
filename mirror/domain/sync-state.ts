import type { CacheValidators } from "../../discovery/registry/download-options.ts";
import type { LogFindingReport, Report } from "../../schemas/json/generated/report.ts";
import { formatTimestamp } from "./format-timestamp.ts";
import type { VerdictContext } from "./verdict.ts";

/** A mirror's progress with its upstream. Times are Unix milliseconds. */
export interface SyncState {
  url: string;
  /** When the last sync started. */
  attemptedAt?: number;
  /** When the last sync that received a readable response started. */
  fetchedAt?: number;
  /** The list from which the claims in the host records come. */
  appliedList?: AppliedList;
  problem?: string;
  /** The last sync produced no usable list, so the stored claims may be outdated. */
  isStale?: true;
  quarantinedList?: QuarantinedList;
  /** The highest sequence seen from each pinned key. */
  sequences?: Record<string, number>;
  /** The comparison clock at `attemptedAt`. */
  clockMs?: number;
  /** When the whole list was last read, and when it is next read although upstream's log could be followed. */
  lastFullReadAt?: number;
  nextFullReadAt?: number;
  logFindings?: LogFindingReport[];
}

export interface AppliedList {
  validators?: CacheValidators;
  generatedAt?: string;
  attribution?: string;
  /** The latest `checkedAt` in the list. */
  lastCheckAt?: number;
  digest: string;
  skipped: number;
  /**
   * The number of leaves of upstream's log that the claims reflect. Absent unless the list was found in that log.
   * The other properties describe the last whole list.
   */
  logSize?: number;
}

/** A list that drops more than half of the hosts. It is applied after the grace period or when the operator accepts. */
export interface QuarantinedList {
  since: number;
  droppedCount: number;
  accepted?: true;
}

/**
 * Reads the comparison clock. It runs after each successful sync and stops at a failed one. It also stops when the
 * next sync is a whole interval late, because this mirror was then not running.
 */
export function createVerdictContext(
  { attemptedAt, isStale, clockMs = 0 }: Pick<SyncState, "attemptedAt" | "isStale" | "clockMs">,
  { graceMs, syncIntervalMs }: { graceMs: number; syncIntervalMs: number },
  now: number,
): VerdictContext {
  if (isStale) return { now, graceMs, clockMs, isStale };
  const ageMs = Math.max(0, now - (attemptedAt ?? now));
  const maxAgeMs = 2 * syncIntervalMs;
  return { now, graceMs, clockMs: clockMs + Math.min(ageMs, maxAgeMs), isStale: ageMs > maxAgeMs };
}

export function toUpstreamReport({ url, fetchedAt, problem, appliedList, logFindings }: SyncState): Report["upstream"] {
  return {
    url,
    fetchedAt: formatTimestamp(fetchedAt) ?? null,
    problem: problem ?? null,
    generatedAt: appliedList?.generatedAt,
    digest: appliedList?.digest,
    skipped: appliedList?.skipped,
    logFindings,
  };
}
