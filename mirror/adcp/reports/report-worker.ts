import pLimit from "p-limit";
import { limits } from "../../../schemas/rules/limits.ts";
import { type DeliveryJob, listPendingJobs } from "../../db/adcp/delivery-job-repository.ts";
import type { LeaseManager } from "../../db/lease-manager.ts";
import {
  type ScheduledTask,
  type ScheduledTaskDependencies,
  startScheduledTask,
} from "../../services/scheduled-task.ts";
import { type DeliveryJobDependencies, runDeliveryJob } from "./run-delivery-job.ts";

export interface ReportWorkerDependencies extends DeliveryJobDependencies, ScheduledTaskDependencies {
  leases: LeaseManager;
  /** How often to look for other instances' writes; Infinity if the store is not shared. */
  pollIntervalMs: number;
}

/** Runs each due job on one instance. One caller's jobs run serially, so they cannot occupy every slot. */
export function startReportWorker(dependencies: ReportWorkerDependencies): ScheduledTask {
  const { store, leases, publisher, logger, config, pollIntervalMs, now, shutdownSignal } = dependencies;
  const runsBySubject = new Map<string, Promise<void>>();
  const limitConcurrency = pLimit(limits.concurrentReports);
  const listJobs = (ref?: string) => listPendingJobs(store.db, publisher.getSnapshot().changeSequence, ref);

  async function runJobIfDue(ref: string, signal: AbortSignal): Promise<void> {
    // Another instance may have run the job since it was listed.
    const [job] = await listJobs(ref);
    if (job && job.dueAt <= now()) await runDeliveryJob(dependencies, job, signal);
  }

  async function runCallerJobs(subject: string, jobs: DeliveryJob[]): Promise<void> {
    let hasRunJob = false;
    try {
      for (const { ref } of jobs) {
        const runWithLease = () => leases.tryRun(`destination ${ref}`, (signal) => runJobIfDue(ref, signal));
        if (await limitConcurrency(runWithLease)) hasRunJob = true;
      }
    } catch (error) {
      if (!shutdownSignal.aborted) logger.error({ err: error }, "delivery job failed");
    }
    runsBySubject.delete(subject);
    if (hasRunJob) task.runWithin(0);
  }

  /** Resolves to the delay before the next run. */
  async function startDueJobs(): Promise<number> {
    const dueJobsBySubject = new Map<string, DeliveryJob[]>();
    let delayMs = pollIntervalMs;
    for (const job of await listJobs()) {
      const isDue = job.dueAt <= now();
      // A due job that fails before it is rescheduled does not schedule another run.
      delayMs = Math.min(delayMs, isDue ? config.timings.retryDelayMs : job.dueAt - now());
      if (isDue) dueJobsBySubject.set(job.subject, [...(dueJobsBySubject.get(job.subject) ?? []), job]);
    }
    for (const [subject, jobs] of dueJobsBySubject) {
      if (!runsBySubject.has(subject)) runsBySubject.set(subject, runCallerJobs(subject, jobs));
    }
    return delayMs;
  }

  const task = startScheduledTask(dependencies, "report delivery", startDueJobs);
  const completion = task.completion.then(async () => void (await Promise.all(runsBySubject.values())));
  return { runWithin: task.runWithin, completion };
}
