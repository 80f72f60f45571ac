import { limits } from "../../schemas/rules/limits.ts";
import { getCheckLeaseName } from "./check-lease-name.ts";
import type { HostRecord } from "./host-record.ts";

export interface CheckJob {
  host: string;
  leaseName: string;
  /** Whether the host's previous check was slow. */
  wasSlow: boolean;
}

/**
 * A priority queue of due hosts with concurrency limits. To keep unresponsive holders from delaying the others, hosts
 * that were slow go last and may use only half of `limits.openChecks`.
 */
export interface CheckQueue {
  /** Replaces the waiting jobs. */
  setDueHosts(records: readonly HostRecord[]): void;
  /** Yields waiting jobs, each marked as running, until a limit is reached. Jobs whose lease is busy stay queued. */
  takeJobs(isLeaseBusy: (leaseName: string) => boolean): Iterable<CheckJob>;
  /** A job that exceeds `limits.slowCheckMs` no longer counts against `limits.concurrentChecks`. */
  markSlow(job: CheckJob): void;
  /** Frees the job's slot. Idempotent. */
  finishJob(job: CheckJob): void;
  getWaitingCount(): number;
}

export function createCheckQueue(): CheckQueue {
  // A lease name needs a public suffix lookup, so it is computed once per sweep.
  const leaseNames = new Map<string, string>();
  const runningJobs = new Set<CheckJob>();
  const fastJobs = new Set<CheckJob>();
  let waitingRecords = new Set<HostRecord>();
  let slowHostJobCount = 0;

  function createJob({ host, lastCheck }: HostRecord): CheckJob {
    const leaseName = leaseNames.get(host) ?? getCheckLeaseName(host);
    leaseNames.set(host, leaseName);
    return { host, leaseName, wasSlow: lastCheck?.slow ?? false };
  }

  return {
    setDueHosts(records) {
      if (records.length === 0) leaseNames.clear();
      waitingRecords = new Set(records.toSorted(compareByPriority));
    },
    *takeJobs(isLeaseBusy) {
      for (const record of waitingRecords) {
        if (fastJobs.size >= limits.concurrentChecks || runningJobs.size >= limits.openChecks) return;
        const job = createJob(record);
        if (job.wasSlow && slowHostJobCount >= limits.openChecks / 2) return;
        if (isLeaseBusy(job.leaseName)) continue;
        waitingRecords.delete(record);
        runningJobs.add(job);
        fastJobs.add(job);
        if (job.wasSlow) slowHostJobCount++;
        yield job;
      }
    },
    markSlow: (job) => void fastJobs.delete(job),
    finishJob(job) {
      fastJobs.delete(job);
      if (runningJobs.delete(job) && job.wasSlow) slowHostJobCount--;
    },
    getWaitingCount: () => waitingRecords.size,
  };
}

function compareByPriority(a: HostRecord, b: HostRecord): number {
  return Number(a.lastCheck?.slow ?? false) - Number(b.lastCheck?.slow ?? false) || a.dueAt - b.dueAt;
}
