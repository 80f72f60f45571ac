import type { Wish } from "../wish/wish.ts";
import type { IntentStatus } from "./intent-status.ts";
import type { RefusalCode } from "./refusal.ts";

export type { IntentStatus };

/** One send of one wish to one holder. */
export interface Attempt {
  /** `<wish digest>-<sequence number>`. The attempts of a wish share the digest, whatever their holder. */
  id: string;
  /** ISO 8601 */
  createdAt: string;
  /** The ids of the prompts that led to this attempt. */
  requestIds: string[];
  holder: { host: string; operator: string; url: string };
  query: { country: string; category: string };
  wish: Wish;
  /** The previous copies at this holder, which are withdrawn once the holder reports this attempt as `active`. */
  replaces?: RecordReference[];
  /** The digests of the wishes that were sent to replace this attempt. Their `replaces` is authoritative. */
  replacementDigests?: string[];
}

/** An id can be reused after its record is deleted, so a reference includes the creation time. */
export interface RecordReference {
  id: string;
  createdAt: string;
}

/** An attempt that has not been stored yet. */
export type AttemptDraft = Omit<Attempt, "id" | "createdAt">;

/** The request is in flight, in this process or another. */
export interface SendingState {
  state: "sending";
  /** Identifies the call that is sending. Absent in records written by 0.1.0. */
  owner?: { hostname: string; pid: number; token: string };
}

/** The holder returned a code. */
export interface PublishedState {
  state: "published";
  /** The code that callers use: `holderCode`, unless it is unsafe for a model or another holder issued the same. */
  intentCode: string;
  holderCode: string | number;
  /** Absent unless the holder returned an HTTPS URL within its §2.2 scope. */
  consentUrl?: string;
  /** The status that the holder reported at `statusCheckedAt` (ISO 8601). */
  status: IntentStatus;
  statusCheckedAt: string;
  /** The holder last answered that it does not know `holderCode`. */
  notFound?: true;
  /** A withdrawal was requested and not confirmed, so `status` may be outdated. */
  withdrawalPending?: true;
  /** The optional fields of the wish that the holder does not accept. */
  leftOut: string[];
}

/** The request was not sent (`sent` is false), or the holder answered it with an error. */
export interface FailedState {
  state: "failed";
  sent: boolean;
  code: RefusalCode;
  reason: string;
  holderSays?: string;
}

/** The request was sent, and no valid reply arrived. */
export interface UnknownState {
  state: "unknown";
}

export type AttemptOutcome = PublishedState | FailedState | UnknownState;
export type PublishedRecord = Attempt & PublishedState;
export type IntentRecord = Attempt & (SendingState | AttemptOutcome);

/** A published record, and the copies of its wish at all holders. */
export interface WishCopies {
  record: PublishedRecord;
  copies: IntentRecord[];
}

/** Replaces a deleted record. It contains digests, and no text of the wish or name of the holder. */
export interface Tombstone {
  id: string;
  /** The start of the deduplication window (ISO 8601). */
  createdAt: string;
  /** Empty if the deleted record did not prevent a resend. */
  deduplicationKeys: string[];
}

export type HistoryEntry = IntentRecord | (Tombstone & { state: "deleted" });

/** Whether the holder still had the wish when it last answered. */
export function isOpen(record: IntentRecord): boolean {
  return record.state === "published" && !record.notFound && !["expired", "withdrawn"].includes(record.status);
}
