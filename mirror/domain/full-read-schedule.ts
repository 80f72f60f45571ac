import { HOUR } from "../../schemas/rules/limits.ts";
import { isUnloggedField } from "./claims.ts";
import type { HostRecord } from "./host-record.ts";

const MIN_SYNC_COUNT = 8;
const MAX_SYNC_COUNT = 56;
const MAX_DELAY_MS = 14 * HOUR;

/**
 * The bounds of the delay between two downloads of the whole list. The delay is random, so that upstream cannot tell
 * that request from an agent's by its time. With the default interval there are three a day on average.
 */
export function getFullReadDelayRange(syncIntervalMs: number): [minMs: number, maxMs: number] {
  const maxDelayMs = Math.min(MAX_SYNC_COUNT * syncIntervalMs, MAX_DELAY_MS);
  return [Math.floor((maxDelayMs * MIN_SYNC_COUNT) / MAX_SYNC_COUNT), maxDelayMs];
}

/** A time too far ahead was scheduled before a backward step of the clock. */
export function isFullReadDue(nextFullReadAt: number | undefined, now: number): boolean {
  return nextFullReadAt === undefined || nextFullReadAt <= now || nextFullReadAt > now + MAX_DELAY_MS;
}

/** Whether a difference could become final at the host's next check, although upstream may have corrected it. */
export function needsFullRead(
  { comparison, dueAt }: HostRecord,
  { now, lastFullReadAt, syncIntervalMs }: { now: number; lastFullReadAt: number; syncIntervalMs: number },
): boolean {
  if (comparison?.verdict !== "pending" || !comparison.differences.some(({ field }) => isUnloggedField(field))) {
    return false;
  }
  const earliestReadAt = dueAt - 2 * syncIntervalMs;
  return lastFullReadAt < earliestReadAt && earliestReadAt <= now;
}
