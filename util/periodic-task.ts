import type { Logger } from "pino";
import { getErrorMessage } from "../schemas/rules/errors.ts";

export interface PeriodicTask {
  /** Runs the task now, or immediately after the run in progress. */
  trigger(): void;
  /** Resolves after `shutdownSignal` has aborted and the last run has finished. */
  completion: Promise<void>;
}

/**
 * Runs `task` repeatedly, with `intervalMs` between runs, until `shutdownSignal` aborts. A failed run is retried at
 * the next interval, and consecutive identical errors are logged once.
 */
export function startPeriodicTask(
  { logger, shutdownSignal }: { logger: Logger; shutdownSignal: AbortSignal },
  name: string,
  intervalMs: number,
  task: () => Promise<unknown>,
): PeriodicTask {
  let isTriggered = false;
  let cancelWait = (): void => {};

  function trigger(): void {
    isTriggered = true;
    cancelWait();
  }

  function waitForNextRun(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, isTriggered ? 0 : intervalMs);
      cancelWait = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  async function runLoop(): Promise<void> {
    let lastErrorMessage: string | undefined;
    while (!shutdownSignal.aborted) {
      isTriggered = false;
      try {
        await task();
        lastErrorMessage = undefined;
      } catch (error) {
        const message = getErrorMessage(error);
        if (!shutdownSignal.aborted && message !== lastErrorMessage) logger.error({ err: error }, `${name} failed`);
        lastErrorMessage = message;
      }
      await waitForNextRun();
    }
  }

  shutdownSignal.addEventListener("abort", trigger, { once: true });
  return { trigger, completion: runLoop() };
}
