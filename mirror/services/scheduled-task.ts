import type { Logger } from "pino";
import { startPeriodicTask } from "../../util/periodic-task.ts";
import type { Timings } from "../config.ts";
import type { BackgroundTask } from "./interfaces.ts";

export interface ScheduledTaskDependencies {
  config: { timings: Pick<Timings, "maxSleepMs" | "retryDelayMs"> };
  logger: Logger;
  shutdownSignal: AbortSignal;
}

export interface ScheduledTask extends BackgroundTask {
  /** Ensures that a run starts within `delayMs`, or after the run in progress if that ends later. */
  runWithin(delayMs: number): void;
}

/**
 * Runs `task` now, and again after the delay in milliseconds to which it resolves, or after `timings.retryDelayMs` if
 * it rejects. It also runs every `timings.maxSleepMs`, because timers do not follow steps of the system clock.
 */
export function startScheduledTask(
  dependencies: ScheduledTaskDependencies,
  name: string,
  task: () => Promise<number>,
): ScheduledTask {
  const { maxSleepMs, retryDelayMs } = dependencies.config.timings;
  let timer: NodeJS.Timeout | undefined;
  let nextRunAt = Infinity;

  function runWithin(delayMs: number): void {
    const runAt = performance.now() + delayMs;
    if (runAt >= nextRunAt || delayMs > maxSleepMs) return;
    nextRunAt = runAt;
    clearTimeout(timer);
    timer = setTimeout(() => trigger(), Math.max(0, delayMs)).unref();
  }

  const { trigger, completion } = startPeriodicTask(dependencies, name, maxSleepMs, async () => {
    clearTimeout(timer);
    nextRunAt = Infinity;
    let delayMs = retryDelayMs;
    try {
      delayMs = await task();
    } finally {
      runWithin(delayMs);
    }
  });
  return { runWithin, completion };
}
