import { limits } from "../../schemas/rules/limits.ts";
import type { HostRecord } from "./host-record.ts";
import { isFailingStatus } from "./status.ts";

/** §5: sets `dueAt` after a check. `jitter`, from 0 to 1, adds up to a tenth of `intervalMs`. */
export function scheduleNextCheck(
  previous: HostRecord,
  checkedRecord: HostRecord,
  { now, intervalMs, jitter }: { now: number; intervalMs: number; jitter: number },
): HostRecord {
  const retryIndex = getRetryIndex(previous, checkedRecord);
  const retryDelayMs = retryIndex === undefined ? undefined : limits.retryDelaysMs[retryIndex];
  const isRetry = retryIndex !== undefined && retryDelayMs !== undefined;
  const dueAt = now + (isRetry ? Math.min(retryDelayMs, intervalMs) : Math.round(intervalMs * (1 + jitter / 10)));
  const recheckBy = (previous.recheckBy ?? 0) > now ? previous.recheckBy : undefined;
  const retryCount = isRetry ? retryIndex + 1 : undefined;
  return { ...checkedRecord, retryCount, recheckBy, dueAt: Math.min(dueAt, recheckBy ?? dueAt) };
}

/** Early retries start when a server stops being active, or when a mirror's first check of a host fails. */
function getRetryIndex(previous: HostRecord, checkedRecord: HostRecord): number | undefined {
  const failingUrls = listUrlsByStatus(checkedRecord, isFailingStatus);
  if (failingUrls.length === 0 && checkedRecord.lastCheck?.listingStatus !== "unusable") return undefined;
  const activeUrls = listUrlsByStatus(previous, (status) => status === "active");
  return !previous.lastCheck || failingUrls.some((url) => activeUrls.includes(url)) ? 0 : previous.retryCount;
}

function listUrlsByStatus({ entry }: HostRecord, matchesStatus: (status: string) => boolean): string[] {
  const servers = entry?.servers.filter(({ observed }) => matchesStatus(observed.status)) ?? [];
  return servers.map(({ declared }) => declared.url);
}

/** A `dueAt` beyond the scheduling range was set with a longer interval or a wrong clock, so it is due as well. */
export function isDue({ dueAt }: HostRecord, now: number, intervalMs: number): boolean {
  return dueAt <= now || dueAt > now + intervalMs * 1.2;
}
