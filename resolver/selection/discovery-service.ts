import type { MatchCriteria } from "../../discovery/registry/match-criteria.ts";
import { parseQuery, type Query } from "../../discovery/registry/query.ts";
import type { FindResult, Holder } from "../../discovery/registry/result.ts";
import { raceWithSignal } from "../../util/single-flight.ts";
import type { CacheDependencies } from "../cache/registry-cache.ts";
import type { RegistryConfig } from "../cache/registry-config.ts";
import { createRegistrySet, type RegistrySet } from "../cache/registry-set.ts";
import type { ConfirmationService } from "../intents/confirmation-service.ts";
import type { StoredWishLookup } from "../intents/stored-wish-lookup.ts";
import type { Store } from "../storage/store.ts";
import { buildMatchCriteria } from "./build-match-criteria.ts";
import { createConfiguredHolderLookup } from "./configured-holders.ts";
import { createHolderVerifier } from "./holder-verifier.ts";
import { openPreferenceRepository, type PreferenceRepository } from "./preference.ts";
import { createPreferenceService } from "./preference-service.ts";
import { openPromptRepository } from "./prompt-repository.ts";
import { createSelectionService } from "./selection-service.ts";
import type { CallOptions, ConfiguredServer, Discovery } from "./types.ts";

export interface DiscoveryDependencies extends CacheDependencies {
  /** Returns `undefined` if no preference can be saved for this caller. */
  getPersonStore(person: string | undefined): Store | undefined;
  /** Called before each use. It returns the same object until the registries change. */
  getRegistryConfig(): Promise<RegistryConfig>;
  servers: readonly ConfiguredServer[];
  confirmations: ConfirmationService;
  storedWishes: StoredWishLookup;
}

export interface DiscoveryService {
  discovery: Discovery;
  /** Rejects with a `Refusal` unless the registry and the holder's descriptor both confirm `holder`. */
  verifyHolder(holder: Holder, query: Query, signal?: AbortSignal): Promise<void>;
  markVerificationFailed(holder: Holder): void;
  /** Makes the next selection ask the person, if `holder` is their preference for `query`. Never rejects. */
  suspendPreference(holder: Holder, query: Query, options?: CallOptions): Promise<void>;
  /** Returns the holders that accept a published wish for `query`. */
  findPublishHolders(query: Query, signal?: AbortSignal): Promise<FindResult>;
  deletePrompts(person: string | undefined): Promise<void>;
  sweepPrompts(): Promise<void>;
}

/** Composes the registry cache, holder selection and holder verification. */
export function createDiscoveryService(dependencies: DiscoveryDependencies): DiscoveryService {
  const { store, getPersonStore, getRegistryConfig, getHttpClient, confirmations, storedWishes, clock, closeSignal } =
    dependencies;
  const findConfiguredHolders = createConfiguredHolderLookup(dependencies.servers);
  const prompts = openPromptRepository(store, clock, closeSignal);
  const registrySets = new WeakMap<RegistryConfig, RegistrySet>();

  async function withRegistrySet<Result>(
    operation: (registrySet: RegistrySet) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const config = await getRegistryConfig();
    signal?.throwIfAborted();
    const registrySet = registrySets.get(config) ?? createRegistrySet(config, dependencies);
    registrySets.set(config, registrySet);
    return raceWithSignal(operation(registrySet), signal);
  }

  async function findHolders(criteria: MatchCriteria, signal?: AbortSignal): Promise<FindResult> {
    const holders = findConfiguredHolders(criteria);
    if (holders.length > 0) return { outcome: "found", holders, registry: null };
    const result = await withRegistrySet((registrySet) => registrySet.find(criteria), signal);
    // The matcher's array is frozen and shared.
    return { ...result, holders: Array.from(result.holders) };
  }

  async function findListedHolders(query: Query, signal?: AbortSignal): Promise<FindResult | undefined> {
    if ((await getRegistryConfig()).sources.length === 0) return undefined;
    return withRegistrySet((registrySet) => registrySet.findRevalidated(query), signal);
  }

  function getPreferences(person: string | undefined): PreferenceRepository | undefined {
    const personStore = getPersonStore(person);
    return personStore && openPreferenceRepository(personStore);
  }

  const verifier = createHolderVerifier({ findConfiguredHolders, findListedHolders, getHttpClient });

  return {
    discovery: {
      find: async (query, { signal } = {}) => findHolders(parseQuery(query), signal),
      browse: ({ signal } = {}) => withRegistrySet((registrySet) => registrySet.listAll(), signal),
      refresh: ({ signal } = {}) => withRegistrySet((registrySet) => registrySet.refresh(), signal),
      registries: () => withRegistrySet((registrySet) => registrySet.listStatuses()),
      ...createSelectionService({ findHolders, getPreferences, prompts, confirmations, storedWishes, verifier, clock }),
      ...createPreferenceService({ findHolders, getPreferences, clock }),
    },
    verifyHolder: verifier.verify,
    markVerificationFailed: verifier.markFailed,
    async suspendPreference(holder, query, { person } = {}) {
      try {
        await getPreferences(person)?.setSuspension(parseQuery(query), holder, new Date(clock()).toISOString());
      } catch {
        // The store failed, so the suspension applies to this process only.
        verifier.markFailed(holder);
      }
    },
    findPublishHolders: (query, signal) => findHolders(buildMatchCriteria(query, "publish"), signal),
    deletePrompts: prompts.deleteByPerson,
    sweepPrompts: prompts.sweep,
  };
}
