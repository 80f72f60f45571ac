import { IstoError } from "../schemas/rules/errors.ts";
import { createAnonymousMethods } from "./anonymous-methods.ts";
import { createAnonymousScopes } from "./anonymous-scopes.ts";
import { parseRegistryConfig, type RegistryConfig } from "./cache/registry-config.ts";
import { createConfirmationService } from "./intents/confirmation-service.ts";
import { createDeferredWishService } from "./intents/deferred-wish-service.ts";
import { openIntentDatabase } from "./intents/intent-database.ts";
import { createSender } from "./intents/sender.ts";
import { createStoredWishLookup } from "./intents/stored-wish-lookup.ts";
import { createLazyHttpClient } from "./lazy-http-client.ts";
import { createPersonalDataService } from "./personal-data.ts";
import { requirePerson } from "./require-person.ts";
import { createDiscoveryService } from "./selection/discovery-service.ts";
import { createFileStore } from "./storage/file-store.ts";
import { createScopedStore } from "./storage/records.ts";
import { createMemoryStore, type Store } from "./storage/store.ts";
import { createValidatingStore } from "./storage/validating-store.ts";
import type { Resolver, ResolverOptions } from "./types.ts";

export type { Resolver };

/** Does no I/O until it is used. One resolver serves any number of people concurrently. */
export function createResolver(options: ResolverOptions = {}): Resolver {
  const registryConfig = parseRegistryConfig(options);
  return assembleResolver(options, async () => registryConfig);
}

/** `getRegistryConfig` is called before each use, and returns the same object until the registries change. */
export function assembleResolver(options: ResolverOptions, getRegistryConfig: () => Promise<RegistryConfig>): Resolver {
  const { home, servers = [], onEvent, clock = Date.now } = options;
  const store = openStore(options);
  const anonymousScopes = createAnonymousScopes();
  const closeController = new AbortController();
  const { getHttpClient, closeHttpClient } = createLazyHttpClient(options);

  /** Without `person` or `home`, a host may be serving many people, so no preference is shared among them. */
  function getPersonStore(person: string | undefined): Store | undefined {
    if (anonymousScopes.isScope(person)) return undefined;
    if (person !== undefined) return createScopedStore(store, person);
    return home ? store : undefined;
  }

  const database = openIntentDatabase(store, clock, anonymousScopes);
  const { getPersonRecords } = database;
  const { discovery, deletePrompts, sweepPrompts, findPublishHolders, ...holderChecks } = createDiscoveryService({
    store,
    getPersonStore,
    getRegistryConfig,
    getHttpClient,
    servers,
    clock,
    closeSignal: closeController.signal,
    confirmations: createConfirmationService(getPersonRecords, clock),
    storedWishes: createStoredWishLookup(getPersonRecords),
  });
  const { eraseIntents, ...sender } = createSender({
    ...holderChecks,
    getHttpClient,
    getPersonRecords,
    findPublishHolders,
    onEvent,
    clock,
  });
  const deferredWishes = createDeferredWishService({ getPersonRecords, findPublishHolders, clock });
  const personalData = createPersonalDataService({
    database,
    discovery,
    getPersonStore,
    isAnonymousScope: anonymousScopes.isScope,
    eraseIntents,
    deletePrompts,
    sweepPrompts,
    clock,
  });

  async function close(): Promise<void> {
    // A send in flight still needs the registry cache, the store and the HTTP client.
    await sender.close();
    closeController.abort(new IstoError("unavailable", "The resolver was closed."));
    await database.close();
    await closeHttpClient();
  }

  const hasDefaultPerson = Boolean(home) && !options.store;
  const resolver = { ...discovery, ...sender, ...deferredWishes, ...personalData, hasDefaultPerson, close };
  if (options.store) return requirePerson(resolver, {});
  return requirePerson(resolver, home ? resolver : createAnonymousMethods(resolver, anonymousScopes));
}

function openStore({ store, home }: ResolverOptions): Store {
  if (store) return createValidatingStore(store);
  return home ? createFileStore(home) : createMemoryStore();
}
