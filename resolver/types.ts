import type { DeferredWish } from "./intents/deferred-wish.ts";
import type { DeferredWishService } from "./intents/deferred-wish-service.ts";
import type { ResolverEvent } from "./intents/events.ts";
import type { IntentRecord } from "./intents/record.ts";
import type { EraseOptions, ErasureResult, SavedMatch, Sender } from "./intents/types.ts";
import type { Preference } from "./selection/preference.ts";
import type { CallOptions, ConfiguredServer, Discovery } from "./selection/types.ts";
import type { Store } from "./storage/store.ts";

export type * from "./selection/types.ts";

export interface Resolver extends Discovery, Sender, DeferredWishService, PersonalData {
  /** Whether calls without `person` share the records of one user. True with `home` and no custom `store`. */
  readonly hasDefaultPerson: boolean;
}

export interface PersonalData {
  /** Yields each `person` with an open or deferred wish, or with any stored wish if `includeClosed`. */
  iteratePeople(options?: { includeClosed?: boolean }): AsyncIterableIterator<string>;
  exportData(options?: CallOptions): Promise<DataExport>;
  /** Withdraws the person's open wishes, then deletes all of their records, preferences and prompts. */
  eraseData(options?: EraseOptions): Promise<ErasureResult>;
  /** For all people, deletes expired digests and prompts, and the wishes that have been closed for over `retentionMs`. */
  sweepData(options?: { retentionMs?: number; signal?: AbortSignal }): Promise<{ deletedCount: number }>;
}

export interface DataExport {
  version: 1;
  /** ISO 8601 */
  exportedAt: string;
  intents: IntentRecord[];
  deferredWishes: DeferredWish[];
  matches: SavedMatch[];
  preferences: Preference[];
}

export interface ResolverOptions {
  /** Each `URL` or `URL#key=KEY`, tried in order. Defaults to the reference registry. */
  registries?: string[];
  /** A server is offered only if this many registries list it as active, with the same operator. */
  quorum?: number;
  /** The host's own servers. If one matches a query, no registry is read (§7.1). */
  servers?: ConfiguredServer[];
  /** The directory for the cache and the records. Without it, nothing is written to disk. */
  home?: string;
  /** Custom storage for the cache and the records. It makes `person` a required option of each call. */
  store?: Store;
  /** Private CIDR ranges in which holders may be contacted. */
  allowNetwork?: string[];
  /** A proxy's URL, or `environment` for `HTTPS_PROXY` and `NO_PROXY`. Defaults to no proxy. */
  proxy?: string;
  /** `personal` also trusts the system's CA store and allows the 198.18.0.0/15 range of fake-IP proxies. */
  networkProfile?: "library" | "personal";
  /** Defaults to 10 seconds for a request and 40 for a call of a holder's tool. */
  timeouts?: { requestMs?: number; toolCallMs?: number };
  /** Called after each operation at a holder, for logs and metrics. */
  onEvent?(event: ResolverEvent): void;
  /** Returns the time in milliseconds. Defaults to `Date.now`. */
  clock?: () => number;
}
