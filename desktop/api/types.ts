import type { Query } from "../../discovery/registry/query.ts";
import type { DeferredWish } from "../../resolver/intents/deferred-wish.ts";
import type { WishGroup } from "../../resolver/intents/group-intents.ts";
import type { IntentRecord, IntentStatus } from "../../resolver/intents/record.ts";
import type { Prompt } from "../../resolver/selection/prompt.ts";

/** `code` selects a translated sentence, and `message` is the technical cause in English. */
export interface ApiError {
  code?: string;
  message: string;
  holderSays?: string;
}

/** A link to a holder's page. `href` is on another host only in the sandbox. */
export interface HolderLink {
  host: string;
  href: string;
}

/** `not_sent` was not sent, `rejected` was answered with an error, and `not_found` is no longer known to the holder. */
export type DisplayStatus = IntentStatus | "sending" | "unknown" | "not_sent" | "rejected" | "not_found";

/** An intent record as the UI displays it. */
export interface IntentView extends Pick<IntentRecord, "id" | "createdAt" | "query" | "wish"> {
  host: string;
  status: DisplayStatus;
  /** Present while the intent is open at the holder. */
  intentCode?: string;
  consentLink?: HolderLink;
  leftOut: string[];
  error?: ApiError;
}

/** The result of one send. With `isRepeat`, nothing was sent and `intent` is a previous send of the same wish. */
export interface Delivery {
  intent: IntentView;
  isRepeat: boolean;
}

/** One wish with its latest attempt at each holder. */
export interface WishView extends Pick<WishGroup, "id" | "createdAt" | "query" | "wish"> {
  intents: IntentView[];
  /** An edited version has been sent, and this one is withdrawn when that becomes active. */
  hasReplacement: boolean;
  canEdit: boolean;
  canRenew: boolean;
}

export interface DeferredWishView extends DeferredWish {
  /** A matching holder is listed. */
  isReady: boolean;
}

export interface Page<Item> {
  items: Item[];
  pageIndex: number;
  pageCount: number;
}

export interface MatchView {
  title?: string;
  price?: number;
  currency?: string;
  location?: string;
  link?: HolderLink;
  extraFields: [name: string, text: string][];
}

export interface SavedMatchView extends MatchView {
  id: string;
  host: string;
  statement: string;
  matchedAt: string;
  isRead: boolean;
}

/** The outcome of sending one wish to several holders. */
export interface SendOutcome {
  deliveries: Delivery[];
  /** The selected holders that have no intent record yet. */
  pendingHosts?: string[];
  /** The selected holders that the caller did not reach before it closed. */
  unsentHosts?: string[];
}

export type PromptStatus =
  | { kind: "open" | "cancelled-by-person" | "cancelled-by-agent" | "expired" }
  /** `pending`: a publish has no intent record yet. `selected`: the prompt's purpose creates none. */
  | { kind: "pending" | "selected"; hosts: string[] }
  | { kind: "failed"; error: ApiError }
  | ({ kind: "delivery" } & SendOutcome);

export interface QueuedPrompt {
  prompt: Prompt;
  /** Distinguishes prompts with equal text. It restarts at 1 when the queue is empty. */
  sequenceNumber: number;
  status: PromptStatus;
  isRemembered?: boolean;
  /** The person started this prompt in the window, so no agent is involved. */
  isLocal?: boolean;
  /** When the status stopped being `open`, in epoch milliseconds. */
  closedAt?: number;
}

export type RequestedView = "choose" | "requests" | "matches";

export interface QueueState {
  prompts: QueuedPrompt[];
  /** `count` increments each time that a proxy or a command requests a view. */
  viewRequest: { view: RequestedView; count: number };
}

/** The counts for the unread badge. */
export interface InboxCounts {
  unreadMatchCount: number;
  readyWishCount: number;
}

/** The payload of every server-sent event. */
export interface WindowState extends QueueState {
  inbox: InboxCounts;
}

export type FilterValues = Record<keyof Query, string[]>;
