import { setImmediate } from "node:timers/promises";
import { listActiveEntryServers } from "../../discovery/registry/active-servers.ts";
import { type Download, downloadRegistry } from "../../discovery/registry/download.ts";
import type { DownloadOptions } from "../../discovery/registry/download-options.ts";
import type { Source } from "../../discovery/registry/source.ts";
import type { HttpClient } from "../../net/http/http-client.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { limits } from "../../schemas/rules/limits.ts";
import type { Store } from "../storage/store.ts";
import type { CachedRegistry } from "./cached-registry.ts";
import { getHighestSequence, saveSequence } from "./sequences.ts";

interface FetchRequest {
  source: Source;
  previous: CachedRegistry | undefined;
  skipIfSequenceUnchanged: boolean;
  now: number;
  signal: AbortSignal;
  onData(): void;
}

/** Returns the current list. Its `downloadId` is that of `previous` if no download was necessary. */
export async function fetchRegistry(
  httpClient: HttpClient,
  store: Store,
  { source, previous, skipIfSequenceUnchanged, now, signal, onData }: FetchRequest,
): Promise<CachedRegistry> {
  const options: DownloadOptions = {
    now,
    previousValidators: previous?.validators,
    skipIfSequenceUnchanged,
    getMinSequence: (key) => getHighestSequence(store, key),
    signal,
    onData,
  };
  const download = await downloadRegistry(httpClient, source, options, listActiveEntryServers);
  const { document, validators, isSkipped } = download;
  // The cached check times are outdated, so the expiry is not extended (§7.3).
  if (isSkipped) return { ...(previous as CachedRegistry), revalidatedAt: now };

  const expiresAt = computeExpiry(download, now);
  if (expiresAt <= now) {
    const reason = "An HTTP cache served a copy that is over 24 hours old.";
    throw new IstoError("unavailable", `The registry at ${source.url} can't be used. ${reason}`);
  }
  // Unlike the list, the sequence must be saved. Otherwise the next process would accept a rollback.
  if (validators.signed) await saveSequence(store, validators.signed.key, validators.signed.sequence);
  if (validators.witnessed) await saveSequence(store, validators.witnessed.logId, validators.witnessed.treeSize);

  const freshness = { fetchedAt: now, revalidatedAt: now, expiresAt, validators };
  if (!document) return { ...(previous as CachedRegistry), ...freshness };
  const { generatedAt, attribution, skipped, entries } = document;
  // Completing a large list has already taken much of this turn of the event loop.
  await setImmediate();
  return {
    ...freshness,
    downloadId: crypto.randomUUID(),
    url: source.url,
    metadata: { ...(generatedAt && { generatedAt }), ...(attribution && { attribution }), skipped },
    servers: entries.flat(),
  };
}

/** §7.3: 24 hours, minus the time spent in HTTP caches, and never later than the expiry of the signatures. */
function computeExpiry({ ageMs, validators: { signed, witnessed } }: Download<unknown>, fetchedAt: number): number {
  const signatureExpiry = signed ? Date.parse(signed.expiresAt) : Number.POSITIVE_INFINITY;
  return Math.min(fetchedAt + limits.cacheTtlMs - ageMs, signatureExpiry, witnessed?.expiresAt ?? signatureExpiry);
}
