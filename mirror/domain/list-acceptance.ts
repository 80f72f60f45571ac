import { DAY, limits } from "../../schemas/rules/limits.ts";
import { formatTimestamp } from "./format-timestamp.ts";
import type { AppliedList, QuarantinedList, SyncState } from "./sync-state.ts";

export type ListDecision =
  | { kind: "apply" }
  | { kind: "refuse"; problem: string }
  | { kind: "quarantine"; problem: string; quarantinedList: QuarantinedList };

/** Decides whether a list from upstream may replace the applied one. */
export function decideListAcceptance(
  { appliedList, quarantinedList }: SyncState,
  { generatedAt, claimedCount, droppedCount }: { generatedAt?: string; claimedCount: number; droppedCount: number },
  { now, graceMs }: { now: number; graceMs: number },
): ListDecision {
  const time = parseTime(generatedAt);
  const previousTime = parseTime(appliedList?.generatedAt);
  // Storing a future date would make every later list appear older.
  if (time > now + limits.maxClockSkewMs) {
    const problem = `Upstream's list is dated ${formatTimestamp(time)}, more than a day ahead of our clock (${formatTimestamp(now)}).`;
    return { kind: "refuse", problem };
  }
  if (time < previousTime && previousTime <= now + limits.maxClockSkewMs) {
    const problem = `Upstream serves an older list (${formatTimestamp(time)}) than it did before (${formatTimestamp(previousTime)}).`;
    return { kind: "refuse", problem };
  }

  const since = quarantinedList?.since ?? now;
  // The operator's acceptance does not extend to a list that drops more hosts.
  const isAccepted = quarantinedList?.accepted && droppedCount <= quarantinedList.droppedCount;
  if (droppedCount <= claimedCount / 2 || isAccepted || now - since >= graceMs) return { kind: "apply" };
  const problem =
    `Upstream's list drops ${droppedCount} of ${claimedCount} hosts. ` +
    `It is quarantined until ${formatTimestamp(since + graceMs)}, or until the operator accepts it.`;
  return { kind: "quarantine", problem, quarantinedList: { since, droppedCount } };
}

/** A registry checks its holders every few hours, so a list older than a day is no longer maintained. */
export function getFrozenListProblem(
  { generatedAt, lastCheckAt }: Pick<AppliedList, "generatedAt" | "lastCheckAt">,
  now: number,
): string | undefined {
  const time = parseTime(generatedAt) || (lastCheckAt ?? now);
  return now - time > DAY ? `Upstream's list is stale: it has been frozen since ${formatTimestamp(time)}.` : undefined;
}

/** NaN for a missing or invalid date, which makes every comparison false. */
function parseTime(date: string | undefined): number {
  return Date.parse(date ?? "");
}
