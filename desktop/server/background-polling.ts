import { setTimeout as sleep } from "node:timers/promises";
import type { Inbox } from "./inbox.ts";

/**
 * Runs until `signal` aborts. The resolver decides which wishes are due, so `intervalMs` does not affect how often a
 * holder is asked. The loops are separate, so that a slow holder does not delay the check of the deferred wishes.
 */
export async function runBackgroundPolling(inbox: Inbox, intervalMs: number, signal: AbortSignal): Promise<void> {
  async function repeatTask(task: () => Promise<void>): Promise<void> {
    while (!signal.aborted) {
      await task();
      await sleep(intervalMs, undefined, { signal, ref: false }).catch(() => {});
    }
  }
  await Promise.all([
    repeatTask(() => inbox.pollAndNotify({ background: true })),
    repeatTask(inbox.checkDeferredWishes),
  ]);
}
