import { formatSource, type Source } from "../../discovery/registry/source.ts";
import type { HttpClient } from "../../net/http/http-client.ts";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { singleFlight } from "../../util/single-flight.ts";
import { waitWithTimeout } from "../../util/wait-with-timeout.ts";
import { openRecords } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";
import { type CachedRegistry, type Freshness, isFresh } from "./cached-registry.ts";
import { decodeServerPages, encodeServerPages } from "./server-pages.ts";

export interface CacheDependencies {
  store: Store;
  getHttpClient(): Promise<HttpClient>;
  clock(): number;
  closeSignal: AbortSignal;
}

/** One source's list, in memory and in the store. Concurrent callers share each store read and each request. */
export interface RegistryCache {
  source: Source;
  /** Reads the store once. `getFresh` and `getProblem` return `undefined` before that. */
  open(): Promise<void>;
  /** Returns the cached list unless it has expired. */
  getFresh(): CachedRegistry | undefined;
  /** Returns the error message of the last request, if it failed. */
  getProblem(): string | undefined;
  /** Sends a request only if neither this process nor another has cached a fresh list. */
  ensureFresh(): Promise<void>;
  refresh(): Promise<void>;
  /** Refreshes after a query had no match, at most once per `limits.missRefreshMs`, and not if `wasJustFetched`. */
  refreshAfterMiss(wasJustFetched: boolean): Promise<void>;
  /** Revalidates the list to detect removed holders, at most once per REVALIDATION_INTERVAL_MS. */
  revalidate(): Promise<void>;
}

type StoredRegistry = Omit<CachedRegistry, "servers"> & { servers: string[] };

interface RequestHistory {
  missAt?: number;
  problem?: string;
  freshness?: Freshness;
}

const REVALIDATION_INTERVAL_MS = 60 * SECOND;
/** How long a caller with a fresh list waits for a response, as fractions of the request timeout: 2 s and 5 s. */
const REVALIDATION_TIMEOUT_FRACTION = 0.2;
const MISS_TIMEOUT_FRACTION = 0.5;

export function createRegistryCache(source: Source, dependencies: CacheDependencies): RegistryCache {
  const { store, getHttpClient, clock, closeSignal } = dependencies;
  // The key includes the pin, so that an unsigned list never satisfies it.
  const key = formatSource(source);
  const listRecords = openRecords<StoredRegistry>(store, { name: "cache", version: 2, isValid: isStoredRegistry });
  const historyRecords = openRecords<RequestHistory>(store, { name: "attempts", version: 1, isValid: isObject });
  let cached: CachedRegistry | undefined;
  let history: RequestHistory = {};
  let initialLoad: Promise<void> | undefined;
  /** Whether the registry has responded to the update that is in flight. */
  let hasResponded = false;
  let lastRevalidation: { startedAt: number; completion: Promise<void> } | undefined;

  const getFresh = (): CachedRegistry | undefined => (cached && isFresh(cached, clock()) ? cached : undefined);
  const isWithinInterval = (time: number | undefined, intervalMs: number): boolean =>
    time !== undefined && Math.abs(clock() - time) < intervalMs;

  /** An unreadable record is a cache miss. */
  async function loadRecords(): Promise<void> {
    const loadedList = listRecords
      .get(key)
      .then(async (stored) => stored && { ...stored, servers: await decodeServerPages(stored.servers) });
    cached = (await loadedList.catch(() => undefined)) ?? cached;
    history = (await historyRecords.get(key).catch(() => undefined)) ?? history;
    if (cached && history.freshness?.downloadId === cached.downloadId) cached = { ...cached, ...history.freshness };
  }

  async function updateHistory(change: RequestHistory): Promise<void> {
    history = { ...history, ...change };
    // A failed write only makes another process send its request earlier.
    await historyRecords.put(key, history).catch(() => {});
  }

  async function saveList({ notSaved, ...current }: CachedRegistry): Promise<void> {
    if (current.downloadId === cached?.downloadId && !notSaved) {
      cached = current;
      const { url, metadata, servers, ...freshness } = current;
      return updateHistory({ freshness, problem: undefined });
    }
    const stored = { ...current, servers: await encodeServerPages(current.servers) };
    cached = { ...current, notSaved: await listRecords.put(key, stored).then(() => undefined, getErrorMessage) };
    if (history.problem || history.freshness) await updateHistory({ freshness: undefined, problem: undefined });
  }

  const updateList = singleFlight(async (skipIfSequenceUnchanged: boolean) => {
    hasResponded = false;
    // Loaded on first use: a cache hit needs neither the parser nor the public suffix list.
    const [{ fetchRegistry }, httpClient] = await Promise.all([import("./fetch-registry.ts"), getHttpClient()]);
    const onData = (): void => {
      hasResponded = true;
    };
    const request = { source, previous: cached, skipIfSequenceUnchanged, now: clock(), signal: closeSignal, onData };
    try {
      await saveList(await fetchRegistry(httpClient, store, request));
    } catch (error) {
      if (!(error instanceof IstoError) || closeSignal.aborted) throw error;
      await updateHistory({ problem: error.message });
    }
  });

  const getRequestTimeoutMs = async (): Promise<number> => (await getHttpClient()).timeouts.requestMs;

  async function waitForRevalidation(): Promise<void> {
    const timeoutMs = await getRequestTimeoutMs();
    const responseTimeoutMs = timeoutMs * REVALIDATION_TIMEOUT_FRACTION;
    const pendingUpdate = updateList(getFresh() !== undefined);
    if (await waitWithTimeout(pendingUpdate, responseTimeoutMs)) return;
    // A removal changes the list, so it is exactly the case in which a download follows the response.
    if (hasResponded) await waitWithTimeout(pendingUpdate, timeoutMs - responseTimeoutMs);
  }

  return {
    source,
    open: () => (initialLoad ??= loadRecords()),
    getFresh,
    getProblem: () => history.problem,
    ensureFresh: singleFlight(async () => {
      if (!getFresh()) await loadRecords();
      if (!getFresh()) await updateList(false);
    }),
    refresh: () => updateList(false),
    refreshAfterMiss: singleFlight(async (wasJustFetched: boolean) => {
      if (isWithinInterval(history.missAt, limits.missRefreshMs)) return;
      await updateHistory({ missAt: clock() });
      if (wasJustFetched) return;
      const timeoutMs = (await getRequestTimeoutMs()) * MISS_TIMEOUT_FRACTION;
      await waitWithTimeout(updateList(getFresh() !== undefined), timeoutMs);
    }),
    async revalidate() {
      if (isWithinInterval(cached?.revalidatedAt, REVALIDATION_INTERVAL_MS)) return;
      if (!lastRevalidation || !isWithinInterval(lastRevalidation.startedAt, REVALIDATION_INTERVAL_MS)) {
        lastRevalidation = { startedAt: clock(), completion: waitForRevalidation() };
      }
      await lastRevalidation.completion;
    },
  };
}

function isStoredRegistry(value: unknown): boolean {
  return isObject(value) && Array.isArray(value.servers) && isObject(value.validators);
}
