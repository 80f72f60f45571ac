import type { Query } from "../../discovery/registry/query.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import type { InvalidRecordError } from "../storage/records.ts";
import type { Wish } from "../wish/wish.ts";
import type { IntentRecord, IntentStatus, PublishedRecord } from "./record.ts";
import type { RefusalCode } from "./refusal.ts";

export interface IntentCallOptions {
  /** The owner of the records. Required with a custom `store`. */
  person?: string;
  signal?: AbortSignal;
}

export interface SendOptions extends IntentCallOptions {
  /** Stored with the record, so that `findIntent` returns the outcome of a prompt in any process. */
  requestId?: string;
  /** The `intentCode` of a previous wish. Its copy at a holder is withdrawn once this wish is `active` there. */
  replaces?: string;
}

export interface ListIntentsOptions extends IntentCallOptions {
  /** Called for each corrupt record, which the list omits. By default, each is reported once as a process warning. */
  onInvalidRecord?(error: InvalidRecordError): void;
}

/** The record of a wish. Its state is `sending` only if `close()` interrupted the wait for another process's send. */
export type SentIntentRecord = IntentRecord & {
  /** This call sent nothing: the record is that of a previous send of the same wish. */
  repeated: boolean;
  /** The holder did not report a current status, so `status` dates from `statusCheckedAt`. */
  stale?: true;
  /** The wish was sent, and its record has been deleted. */
  deleted?: true;
  /** The store's error message. The result is valid, and the write is retried until `close()`. */
  notSaved?: string;
};

export interface SearchRequest extends Pick<Wish, "statement" | "language"> {
  /** The maximum number of offers. */
  limit?: number;
}

export interface HolderReply {
  holder: IntentRecord["holder"];
  /** Untrusted holder data, sanitized and bounded. Display it as text. */
  fromHolder: Record<string, unknown>;
}

export interface IntentReply extends HolderReply {
  intentCode: string;
  /** False if the holder no longer knows the wish. */
  found: boolean;
  status?: IntentStatus;
  /** Present while the status is `awaiting_consent`. */
  consentUrl?: string;
}

export interface MatchesReply extends IntentReply {
  /** Untrusted holder data, like `fromHolder`. */
  matches: unknown[];
  more: boolean;
}

/** The result of `pollMatches` for one wish. */
export interface PolledWish extends Pick<IntentRecord, "id" | "holder" | "wish"> {
  intentCode: string;
  found: boolean;
  /** The last known status. It is outdated if `error` is present. */
  status: IntentStatus;
  /** The matches that no previous call returned. Untrusted holder data. */
  matches: unknown[];
  /** The holder has more matches than this call could fetch. */
  more: boolean;
  /** The poll failed, so an empty `matches` does not mean that there are none. */
  error?: { code: RefusalCode; message: string; holderSays?: string };
}

export interface PollOptions extends IntentCallOptions {
  /** Polls only the wishes that are due, with one request each. A wish is due at most once in 15 minutes. */
  background?: boolean;
  /** Polls only these wishes, if they are open. */
  intentCodes?: readonly string[];
  /** After this time, each wish that has not been answered gets an `error`, and the others are returned. */
  timeoutMs?: number;
}

export interface SavedMatchOptions extends IntentCallOptions {
  /** Lists only the matches of the records with these ids. */
  recordIds?: readonly string[];
}

/** A match that `pollMatches` has stored. */
export interface SavedMatch extends Pick<IntentRecord, "holder" | "wish"> {
  id: string;
  recordId: string;
  intentCode: string;
  /** Untrusted holder data. */
  match: unknown;
  /** The holder's time of the match, or else the time at which it was fetched (ISO 8601). */
  matchedAt: string;
  isRead: boolean;
  isWishOpen: boolean;
}

/** A wish that its holder may still have after an erasure. */
export interface RemainingWish {
  holder: IntentRecord["holder"];
  /** Identifies the wish if the person contacts the holder. */
  holderCode?: string | number;
  reason: string;
}

export interface ErasureResult {
  deletedCount: number;
  withdrawnCount: number;
  notWithdrawn: RemainingWish[];
}

export interface EraseOptions extends IntentCallOptions {
  /** Whether open wishes are withdrawn first. Defaults to true. */
  withdraw?: boolean;
}

/** The operations on wishes. Each rejects with a `Refusal` if it fails, except as noted for `send`. */
export interface Sender {
  /**
   * Verifies the holder and publishes the wish, at most once while it is open. Rejects only if nothing was sent: a
   * failure at the holder is the record's `state`. `signal` is ignored once the request is sent, so no code is lost.
   */
  send(holder: Holder, query: Query, wish: Wish, options?: SendOptions): Promise<SentIntentRecord>;
  /** `send` for several holders, concurrently. The results are in the order of `holders`. */
  sendToHolders(
    holders: readonly Holder[],
    query: Query,
    wish: Wish,
    options?: SendOptions,
  ): Promise<SentIntentRecord[]>;
  /** Sends a wish again to each of its holders at which it is closed, without a `buyBy` that has passed. */
  renewIntent(intentCode: string, options?: IntentCallOptions): Promise<SentIntentRecord[]>;
  /** Searches the holder's current offers, with the same checks as `send`. Stores nothing. */
  search(holder: Holder, query: Query, search: SearchRequest, options?: IntentCallOptions): Promise<HolderReply>;
  getIntent(intentCode: string, options?: IntentCallOptions): Promise<IntentReply>;
  /** `since` is an ISO 8601 date or time. */
  listMatches(intentCode: string, options?: IntentCallOptions & { since?: string }): Promise<MatchesReply>;
  withdraw(intentCode: string, options?: IntentCallOptions): Promise<IntentReply>;
  /** Polls every open wish. A holder's failure is reported in that wish's `error`. */
  pollMatches(options?: PollOptions): Promise<PolledWish[]>;
  /** The matches that `pollMatches` has stored, from all holders, newest first. Makes no request. */
  listSavedMatches(options?: SavedMatchOptions): Promise<SavedMatch[]>;
  markMatchesRead(ids: readonly string[], options?: IntentCallOptions): Promise<void>;
  /** The stored records, newest first. Makes no request. */
  listIntents(options?: ListIntentsOptions): Promise<IntentRecord[]>;
  /** The latest record of the `send` calls that had this `requestId`. */
  findIntent(requestId: string, options?: IntentCallOptions): Promise<IntentRecord | undefined>;
  /** Like `findIntent`, with the latest record at each holder. */
  findIntents(requestId: string, options?: IntentCallOptions): Promise<IntentRecord[]>;
  /** The stored record with this `intentCode`. Makes no request. */
  findIntentByCode(intentCode: string, options?: IntentCallOptions): Promise<PublishedRecord | undefined>;
  /** The open records of a wish at all holders, with those that it replaces or that replace it. Makes no request. */
  listOpenCopies(intentCode: string, options?: IntentCallOptions): Promise<PublishedRecord[]>;
  /** The stored record with this `id`. Makes no request. */
  getIntentRecord(id: string, options?: IntentCallOptions): Promise<IntentRecord | undefined>;
  /** Deletes a record by its `id`, and resolves to whether it existed. The wish stays open at its holder. */
  deleteIntent(id: string, options?: IntentCallOptions): Promise<boolean>;
  /** Waits until the sends and withdrawals in flight are saved, then closes all connections. */
  close(): Promise<void>;
}
