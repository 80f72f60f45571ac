import type { JsonWebKey } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { KeyDiscoveryError } from "../../../net/oauth/key-documents.ts";
import { getErrorMessage } from "../../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../../schemas/rules/limits.ts";
import { coalesce } from "../../../util/coalesce.ts";
import {
  type FetchedKeys,
  type KeyPurpose,
  type KeySet,
  loadKeySets,
  saveKeyFetch,
} from "../../db/adcp/key-set-repository.ts";
import type { LeaseManager } from "../../db/lease-manager.ts";
import type { Store } from "../../db/types.ts";

// Once the requested key has been fetched, other owners' slow fetches delay the request by at most this time.
const SLOW_FETCH_TIMEOUT_MS = SECOND;

export interface KeyringDependencies {
  store: Store;
  leases: LeaseManager;
  logger: Logger;
  now(): number;
}

interface KeySource {
  purpose: KeyPurpose;
  listOwners(): Promise<string[]>;
  fetchKeys(owner: string, signal: AbortSignal): Promise<FetchedKeys>;
}

/** Other parties' public keys. They are cached in the store, so instances share both the keys and the cooldown. */
export interface Keyring {
  /** Every owner's keys. If no fresh set has a match, they are fetched again, once per limits.keyRefetchMs at most. */
  findKeySets(isMatch: (key: JsonWebKey) => boolean): Promise<KeySet[]>;
  /** Fetches the sets that are due, which is how a removed or revoked key stops working. */
  refreshKeySets(): Promise<void>;
}

export function isKeySetFresh({ fetchedAt, revocationSchedule }: KeySet, now: number): boolean {
  return now - fetchedAt <= limits.keyStaleMs && now <= (revocationSchedule?.staleAt ?? now);
}

export function createKeyring({ store: { db }, leases, logger, now }: KeyringDependencies, source: KeySource): Keyring {
  const { purpose } = source;
  const fetchersByOwner = new Map<string, () => Promise<void>>();
  const loadAllKeySets = async () => loadKeySets(db, purpose, await source.listOwners());
  const hasCooldownElapsed = ({ attemptedAt }: KeySet): boolean => now() - attemptedAt >= limits.keyRefetchMs;

  function isRefreshDue({ attemptedAt, revocationSchedule }: KeySet): boolean {
    return now() >= Math.min(attemptedAt + limits.keyRefreshIntervalMs, revocationSchedule?.nextUpdateAt ?? Infinity);
  }

  async function fetchKeySet(owner: string, signal: AbortSignal): Promise<void> {
    if (!(await loadKeySets(db, purpose, [owner])).some(hasCooldownElapsed)) return;
    const fetchedKeys = await source.fetchKeys(owner, signal).catch((error) => {
      if (!signal.aborted) logger.warn({ owner, reason: getErrorMessage(error) }, "fetching signing keys failed");
      return error instanceof KeyDiscoveryError ? { keys: [] } : undefined;
    });
    if (!signal.aborted) await saveKeyFetch(db, purpose, owner, fetchedKeys, now());
  }

  /** The lease makes a request wait for a fetch that is in progress on any instance. */
  function fetchWithLease({ owner }: KeySet): Promise<void> {
    const fetchOwnerKeys =
      fetchersByOwner.get(owner) ??
      coalesce(() => leases.run(`${purpose} keys of ${owner}`, (signal) => fetchKeySet(owner, signal)));
    fetchersByOwner.set(owner, fetchOwnerKeys);
    return fetchOwnerKeys();
  }

  // All owners are fetched together, so that a key that one has copied from another is seen in both sets.
  const fetchKeySets = (keySets: KeySet[]) => Promise.all(keySets.filter(hasCooldownElapsed).map(fetchWithLease));

  return {
    async findKeySets(isMatch) {
      const hasMatch = (keySet: KeySet) => isKeySetFresh(keySet, now()) && keySet.keys.some(isMatch);
      let keySets = await loadAllKeySets();
      if (keySets.some(hasMatch)) return keySets;
      const completion = fetchKeySets(keySets).then(() => true);
      for (;;) {
        const isComplete = await Promise.race([completion, sleep(SLOW_FETCH_TIMEOUT_MS, false, { ref: false })]);
        keySets = await loadAllKeySets();
        if (isComplete || keySets.some(hasMatch)) return keySets;
      }
    },
    async refreshKeySets() {
      const keySets = await loadAllKeySets();
      if (keySets.some(isRefreshDue)) await fetchKeySets(keySets);
    },
  };
}
