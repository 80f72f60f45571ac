import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { getErrorMessage } from "../../../schemas/rules/errors.ts";
import { HOUR } from "../../../schemas/rules/limits.ts";
import type { Resolver } from "../../types.ts";

/** Sweeps now and then hourly, or once per `retentionMs` if that is shorter. Returns the function that stops it. */
export function startRetentionSweep(
  resolver: Pick<Resolver, "sweepData">,
  retentionMs: number,
  logger: Pick<Logger, "info" | "warn">,
): () => Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;

  async function runSweeps(): Promise<void> {
    while (!signal.aborted) {
      try {
        const { deletedCount } = await resolver.sweepData({ retentionMs, signal });
        if (deletedCount > 0) logger.info({ deletedCount }, "deleted closed wishes");
      } catch (error) {
        if (!signal.aborted) logger.warn({ reason: getErrorMessage(error) }, "the retention sweep failed");
      }
      await sleep(Math.min(HOUR, retentionMs), undefined, { signal }).catch(() => {});
    }
  }

  const completion = runSweeps();
  return () => {
    controller.abort();
    return completion;
  };
}
