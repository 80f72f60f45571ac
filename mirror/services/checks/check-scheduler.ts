import { getErrorMessage } from "../../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../../schemas/rules/limits.ts";
import type { RegistryServerConfig } from "../../config.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { LeaseManager } from "../../db/lease-manager.ts";
import type { Store } from "../../db/types.ts";
import { type CheckJob, createCheckQueue } from "../../domain/check-queue.ts";
import { isDue } from "../../domain/due-time.ts";
import type { BackgroundTask, HostChecker } from "../interfaces.ts";
import { type ScheduledTaskDependencies, startScheduledTask } from "../scheduled-task.ts";

/** A queue this long is rebuilt only every `LONG_QUEUE_SCAN_INTERVAL_MS`, because each scan sorts it. */
const LONG_QUEUE_LENGTH = 1000;
const LONG_QUEUE_SCAN_INTERVAL_MS = 2 * SECOND;
/** Opening a connection takes milliseconds of CPU time, during which no request is answered. */
const MAX_STARTS_PER_TURN = 8;

export interface CheckSchedulerDependencies extends ScheduledTaskDependencies {
  config: Pick<RegistryServerConfig, "checkIntervalMs" | "timings">;
  store: Pick<Store, "isShared">;
  hosts: HostRepository;
  leases: LeaseManager;
  checker: Pick<HostChecker, "runCheck" | "saveCheckResult">;
  now(): number;
}

/** §5: checks each host when it is due. */
export function startCheckScheduler(dependencies: CheckSchedulerDependencies): BackgroundTask {
  const { config, store, hosts, leases, checker, logger, now, shutdownSignal } = dependencies;
  const { checkIntervalMs, timings } = config;
  const queue = createCheckQueue();
  const runningChecks = new Set<Promise<void>>();
  let pausedUntil = 0;

  const isPaused = (): boolean => shutdownSignal.aborted || performance.now() < pausedUntil;
  const getScanIntervalMs = (): number =>
    queue.getWaitingCount() > LONG_QUEUE_LENGTH ? LONG_QUEUE_SCAN_INTERVAL_MS : timings.pollIntervalMs;

  /** Rebuilds the queue, and resolves to the delay before the next scan. */
  async function scanHosts(): Promise<number> {
    await hosts.loadChanges();
    const time = now();
    const dueRecords = hosts.list().filter((record) => isDue(record, time, checkIntervalMs));
    queue.setDueHosts(dueRecords);
    startJobs();
    // No event reports another instance's write, or the release of a lease that a due host needs.
    if (store.isShared || dueRecords.length > 0) return getScanIntervalMs();
    return hosts.list().reduce((earliest, { dueAt }) => Math.min(earliest, dueAt), Infinity) - time;
  }

  function startJobs(): void {
    if (isPaused()) return;
    let startCount = 0;
    for (const job of queue.takeJobs(leases.isBusy)) {
      const runningCheck = runJob(job)
        .catch(pauseChecks)
        .finally(() => {
          runningChecks.delete(runningCheck);
          startJobs();
        });
      runningChecks.add(runningCheck);
      if (++startCount === MAX_STARTS_PER_TURN) return void setImmediate(startJobs);
    }
  }

  async function runJob(job: CheckJob): Promise<void> {
    const slowCheckTimer = setTimeout(() => {
      queue.markSlow(job);
      startJobs();
    }, limits.slowCheckMs);
    try {
      await leases.tryRun(job.leaseName, async (signal) => {
        // A resubmission or another instance may have checked the host since the scan.
        await hosts.loadChanges();
        const record = hosts.get(job.host);
        if (!record || !isDue(record, now(), checkIntervalMs)) return;
        const result = await checker.runCheck(job.host, signal);
        queue.finishJob(job);
        startJobs();
        await checker.saveCheckResult(job.host, result, signal);
      });
    } finally {
      clearTimeout(slowCheckTimer);
      queue.finishJob(job);
    }
  }

  /** Hosts stay due while their results cannot be stored, so without a pause they would be checked continuously. */
  function pauseChecks(error: unknown): void {
    if (isPaused()) return;
    pausedUntil = performance.now() + timings.retryDelayMs;
    logger.error({ err: error }, `checks are paused: ${getErrorMessage(error)}`);
  }

  const scanTask = startScheduledTask(dependencies, "scanning for due hosts", scanHosts);
  hosts.onChange((_before, record) => {
    const minDelayMs = runningChecks.size > 0 ? getScanIntervalMs() : 0;
    if (record) scanTask.runWithin(Math.max(record.dueAt - now(), minDelayMs));
  });
  return { completion: scanTask.completion.then(() => Promise.all(runningChecks)) };
}
