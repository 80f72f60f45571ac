import { HOUR, limits, SECOND } from "../../schemas/rules/limits.ts";
import { getCaseSensitiveKeys, getDeduplicationKeys } from "./deduplication.ts";
import {
  type Attempt,
  type AttemptDraft,
  type AttemptOutcome,
  type HistoryEntry,
  type IntentRecord,
  type IntentStatus,
  isOpen,
  type PublishedRecord,
  type Tombstone,
} from "./record.ts";

// The transitions of an intent: sending -> published | failed | unknown. Every function here is pure.

/** A repeat refreshes a status that is older than this. */
export const STATUS_TTL_MS = HOUR;
/** An answer that repeats the stored status within this time is not stored, which saves a durable write. */
const STATUS_TIME_RESOLUTION_MS = 30 * SECOND;
/** Longer than any publish call, so an older record that is still `sending` has no running owner. */
export const SEND_LEASE_MS = 2 * limits.toolCallTimeoutMs;
/** The deduplication key of a corrupt record, whose holder is not known. */
export const ANY_HOLDER = "*";

export type SendDecision =
  | { action: "send" }
  /** Wait for the outcome of `record`, which is in flight. */
  | { action: "join"; record: IntentRecord }
  /** Return `record`, which is open. If `isStale`, refresh its status first. */
  | { action: "repeat"; record: PublishedRecord; isStale: boolean }
  /** Do not send unless the person confirms a resend: the outcome of `record` is unknown. */
  | { action: "confirm-resend"; record: IntentRecord; isDeleted: boolean };

/** Decides what to do with `draft`, given the previous attempts of the same wish in ascending order. */
export function decideSend(history: HistoryEntry[], draft: AttemptDraft, now: number): SendDecision {
  const attempts = filterByDestination(history, draft).filter(({ state }) => state !== "failed");

  const inFlight = attempts.find((entry) => entry.state === "sending");
  if (inFlight) return { action: "join", record: inFlight };

  const open = attempts.filter((entry) => entry.state === "published").findLast(isOpen);
  if (open) return { action: "repeat", record: open, isStale: isStatusStale(open, now) };

  // An unknown attempt that precedes another attempt has already been resent.
  const latest = attempts.at(-1);
  if (!latest || latest.state === "published" || hasWindowElapsed(latest, now)) return { action: "send" };
  if (latest.state !== "deleted") return { action: "confirm-resend", record: latest, isDeleted: false };
  const record: IntentRecord = { ...draft, id: latest.id, createdAt: latest.createdAt, state: "unknown" };
  return { action: "confirm-resend", record, isDeleted: !latest.deduplicationKeys.includes(ANY_HOLDER) };
}

function isStatusStale({ statusCheckedAt, withdrawalPending }: PublishedRecord, now: number): boolean {
  return withdrawalPending === true || !isWithinMaxAge(statusCheckedAt, STATUS_TTL_MS, now);
}

/** Returns the entries of `history` that went to the holder of `draft`. */
export function filterByDestination(history: HistoryEntry[], draft: AttemptDraft): HistoryEntry[] {
  const draftKeys = [...getDeduplicationKeys(draft), ...getCaseSensitiveKeys(draft), ANY_HOLDER];
  return history.filter((entry) => {
    const keys = entry.state === "deleted" ? entry.deduplicationKeys : getDeduplicationKeys(entry);
    return keys.some((key) => draftKeys.includes(key));
  });
}

export function applyOutcome(attempt: Attempt, outcome: AttemptOutcome): IntentRecord {
  const { id, createdAt, requestIds, holder, query, wish, replaces } = attempt;
  return { id, createdAt, requestIds, holder, query, wish, ...(replaces && { replaces }), ...outcome };
}

/** `sending` becomes `unknown` when its process has exited or its lease has expired. */
export function expireAbandonedSend(record: IntentRecord, now: number, hasOwnerExited: boolean): IntentRecord {
  if (record.state !== "sending") return record;
  const hasLeaseExpired = Math.abs(now - Date.parse(record.createdAt)) > SEND_LEASE_MS;
  return hasOwnerExited || hasLeaseExpired ? applyOutcome(record, { state: "unknown" }) : record;
}

/** Applied before a withdrawal is requested, because its reply may be lost. */
export function markWithdrawalPending(record: IntentRecord): IntentRecord {
  return record.state === "published" && isOpen(record) ? { ...record, withdrawalPending: true } : record;
}

/** Applies the holder's answer to a status query. A late answer does not undo a withdrawal. */
export function applyStatusReport(
  record: IntentRecord,
  report: { found: boolean; status?: IntentStatus },
  now: number,
): IntentRecord {
  if (record.state !== "published" || record.status === "withdrawn") return record;
  const { notFound, withdrawalPending, ...existing } = record;
  if (!report.found) return { ...existing, notFound: true };
  const isRedundant =
    !report.status ||
    (report.status === record.status && isWithinMaxAge(record.statusCheckedAt, STATUS_TIME_RESOLUTION_MS, now));
  if (isRedundant && !notFound && !withdrawalPending) return record;
  return report.status
    ? { ...existing, status: report.status, statusCheckedAt: new Date(now).toISOString() }
    : existing;
}

/** The tombstone blocks a resend if the holder may have the wish. For an open wish, the window starts at `now`. */
export function createTombstone(record: IntentRecord, now: number): Tombstone {
  const mayBeAtHolder = record.state === "published" ? isOpen(record) : record.state !== "failed";
  return {
    id: record.id,
    createdAt: record.state === "unknown" ? record.createdAt : new Date(now).toISOString(),
    deduplicationKeys: mayBeAtHolder ? getDeduplicationKeys(record) : [],
  };
}

/** Whether the deduplication window of `entry` starts in the future, because the clock was wrong when it was written. */
export function isPostdated(entry: HistoryEntry, now: number): boolean {
  const hasWindow = entry.state === "unknown" || entry.state === "deleted";
  return hasWindow && Date.parse(entry.createdAt) - now > SEND_LEASE_MS;
}

export function hasWindowElapsed({ createdAt }: Pick<Attempt, "createdAt">, now: number): boolean {
  return now - Date.parse(createdAt) >= limits.deduplicationWindowMs;
}

/** Whether `time` is in the past and at most `durationMs` old. */
export function isWithinMaxAge(time: string, durationMs: number, now: number): boolean {
  const ageMs = now - Date.parse(time);
  return ageMs >= 0 && ageMs <= durationMs;
}
