import type { Logger } from "pino";
import { limits, MINUTE, SECOND } from "../../../schemas/rules/limits.ts";
import { getRegistrableDomain } from "../../../schemas/rules/scope.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { SyncRepository } from "../../db/sync-repository.ts";
import { type HostRecord, isClaimed } from "../../domain/host-record.ts";

const SWEEP_RETRY_DELAY_MS = 5 * MINUTE;
const PROGRESS_LOG_INTERVAL_MS = 2 * SECOND;

interface Sweep {
  startedAt: number;
  /** No host passed in the previous sweep. */
  isRetry: boolean;
  checkedHosts: Set<string>;
  /** When the first host of each registrable domain was checked. */
  domainStartTimes: Map<string, number>;
}

export interface FirstSweepDependencies {
  hosts: HostRepository;
  syncRepository: Pick<SyncRepository, "getState">;
  logger: Logger;
  now(): number;
}

/**
 * A mirror publishes no list before it has checked every host, because agents would cache a partial list for a day.
 * If no host passes, the cause is probably local, so the sweep is repeated after a delay and at each start.
 */
export function createFirstSweep({ hosts, syncRepository, logger, now }: FirstSweepDependencies) {
  let sweep: Sweep | undefined;
  let lastLog: { reason?: string; at: number } = { at: performance.now() };

  async function startSweep(isRetry: boolean): Promise<Sweep> {
    const startedAt = now();
    const dueAt = startedAt + (isRetry ? SWEEP_RETRY_DELAY_MS : 0);
    const failedRecords = hosts.list().filter((record) => !hasEverPassed(record) && record.dueAt > dueAt);
    await Promise.all(failedRecords.map(({ host }) => hosts.update(host, (record) => record && { ...record, dueAt })));
    return { startedAt, isRetry, checkedHosts: new Set(), domainStartTimes: new Map() };
  }

  async function advanceSweep(): Promise<string | undefined> {
    sweep ??= await startSweep(false);
    const state = syncRepository.getState();
    if (!state?.appliedList) return `This mirror has not read its upstream yet. ${state?.problem ?? ""}`.trim();
    const records = hosts.list().filter(isClaimed);
    if (records.length === 0) return "Upstream lists no host.";

    const { checkedCount, isComplete } = updateProgress(sweep, records, now());
    const hasPassingHost = records.some(hasEverPassed);
    if (isComplete && hasPassingHost) return undefined;
    if (isComplete) sweep = await startSweep(true);
    return sweep.isRetry && !hasPassingHost
      ? `The first sweep has ended, but none of upstream's ${records.length} hosts passed. /report.json says why.`
      : `The first sweep is under way: ${checkedCount} of ${records.length} hosts checked.`;
  }

  return {
    async getNotReadyReason(): Promise<string | undefined> {
      const reason = await advanceSweep();
      if (reason && reason !== lastLog.reason && performance.now() - lastLog.at >= PROGRESS_LOG_INTERVAL_MS) {
        logger.info(reason);
        lastLog = { reason, at: performance.now() };
      }
      return reason;
    },
  };
}

function updateProgress({ startedAt, checkedHosts, domainStartTimes }: Sweep, records: HostRecord[], now: number) {
  for (const { host, lastCheck } of records) {
    if (checkedHosts.has(host) || !lastCheck || lastCheck.at < startedAt) continue;
    checkedHosts.add(host);
    const domain = getRegistrableDomain(host);
    if (!domainStartTimes.has(domain)) domainStartTimes.set(domain, now);
  }
  const uncheckedRecords = records.filter((record) => !hasEverPassed(record) && !checkedHosts.has(record.host));
  // One domain with thousands of slow hosts must not delay the list indefinitely.
  const isComplete = uncheckedRecords.every(
    ({ host }) => now - (domainStartTimes.get(getRegistrableDomain(host)) ?? now) >= limits.firstSweepDomainMs,
  );
  return { checkedCount: records.length - uncheckedRecords.length, isComplete };
}

function hasEverPassed({ passedAt }: HostRecord): boolean {
  return passedAt !== undefined;
}
