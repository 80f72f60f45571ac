import { createMatcher, type Matcher, toHolder } from "../../discovery/registry/match.ts";
import type { MatchCriteria } from "../../discovery/registry/match-criteria.ts";
import {
  type ActiveServer,
  createUnavailableResult,
  type FindResult,
  type Found,
  type RegistryInfo,
  type RegistryStatus,
  type Unavailable,
} from "../../discovery/registry/result.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { waitWithTimeout } from "../../util/wait-with-timeout.ts";
import { type CachedRegistry, toRegistryInfo } from "./cached-registry.ts";
import { groupSourcesByKey, listAgreedServers } from "./quorum.ts";
import { type CacheDependencies, createRegistryCache, type RegistryCache } from "./registry-cache.ts";
import type { RegistryConfig } from "./registry-config.ts";

/** The trusted registries as one list: the first available one, or the servers that a quorum agrees on. */
export interface RegistrySet {
  find(criteria: MatchCriteria): Promise<FindResult>;
  /** Like `find`, but first revalidates a list that is more than a minute old. */
  findRevalidated(criteria: MatchCriteria): Promise<FindResult>;
  listAll(): Promise<Found | Unavailable>;
  refresh(): Promise<RegistryInfo>;
  listStatuses(): Promise<RegistryStatus[]>;
}

interface MergedList {
  lists: CachedRegistry[];
  servers: ActiveServer[];
  registry: RegistryInfo;
  match: Matcher;
}

/** The fraction of the request timeout (2 s) after which the fallback registries are requested concurrently. */
const FALLBACK_DELAY_FRACTION = 0.2;

const hasFreshList = (cache: RegistryCache): boolean => cache.getFresh() !== undefined;
const isHealthy = (cache: RegistryCache): boolean => hasFreshList(cache) && !cache.getProblem();

export function createRegistrySet({ sources, quorum }: RegistryConfig, dependencies: CacheDependencies): RegistrySet {
  const caches = sources.map((source) => createRegistryCache(source, dependencies));
  const voters =
    quorum > 1
      ? groupSourcesByKey(sources).map((group) => caches.filter(({ source }) => group.includes(source)))
      : [caches];
  let mergedList: MergedList | undefined;
  /** The caches whose download has exceeded the request timeout and is still in flight. */
  const overdueCaches = new Set<RegistryCache>();

  /** One cache per voter: its first with a fresh list, preferring one whose last request succeeded. */
  function getActiveCaches(): RegistryCache[] {
    return voters.flatMap((voter) => voter.find(isHealthy) ?? voter.find(hasFreshList) ?? []);
  }

  function getMergedList(): MergedList | undefined {
    const lists = getActiveCaches().flatMap((cache) => cache.getFresh() ?? []);
    if (lists.length < quorum) return undefined;
    const isUnchanged =
      mergedList?.lists.length === lists.length && mergedList.lists.every((list, index) => list === lists[index]);
    if (!isUnchanged) mergedList = mergeLists(lists, quorum);
    return mergedList;
  }

  /** Updates every cache under a quorum. Otherwise updates them in order until one `isSufficient`. */
  async function updateCaches(
    update: (cache: RegistryCache) => Promise<void>,
    isSufficient: (cache: RegistryCache) => boolean,
  ): Promise<void> {
    if (quorum > 1 || caches.length < 2) return void (await Promise.all(caches.map(update)));
    const updates: Promise<void>[] = [];
    const startUpdate = (cache: RegistryCache, index: number): Promise<void> => (updates[index] ??= update(cache));
    // Otherwise the timeouts of several unresponsive registries would add up.
    const delayMs = (await dependencies.getHttpClient()).timeouts.requestMs * FALLBACK_DELAY_FRACTION;
    const timer = setTimeout(() => Promise.allSettled(caches.map(startUpdate)), delayMs);
    try {
      for (const [index, cache] of caches.entries()) {
        await startUpdate(cache, index);
        if (isSufficient(cache)) return;
      }
    } finally {
      clearTimeout(timer);
    }
  }

  /** A registry that sends data very slowly would otherwise delay lists that already suffice by its whole download. */
  async function ensureFreshLists(): Promise<void> {
    if (caches.length < 2) return caches[0]?.ensureFresh();
    const timeoutMs = (await dependencies.getHttpClient()).timeouts.requestMs;
    const pendingCaches = new Set<RegistryCache>();
    let onSufficientList = (): void => {};
    const sufficientList = new Promise<void>((resolve) => {
      onSufficientList = resolve;
    });
    const completion = updateCaches(async (cache) => {
      pendingCaches.add(cache);
      await cache.ensureFresh().finally(() => {
        pendingCaches.delete(cache);
        overdueCaches.delete(cache);
      });
      if (getMergedList()) onSufficientList();
    }, hasFreshList);
    if (await waitWithTimeout(completion, timeoutMs)) return;
    await Promise.race([completion, sufficientList]);
    for (const cache of pendingCaches) overdueCaches.add(cache);
  }

  /** Sends no request while the cached lists suffice. A registry that failed is not retried before they expire. */
  async function loadList(): Promise<{ list: MergedList | undefined; wasFetched: boolean }> {
    for (const cache of caches) {
      await cache.open();
      if (quorum === 1 && isHealthy(cache)) break;
    }
    const requiredCaches = quorum > 1 ? caches : caches.slice(0, caches.findIndex(hasFreshList) + 1);
    const isSettled = (cache: RegistryCache) => cache.getFresh() ?? cache.getProblem() ?? overdueCaches.has(cache);
    const cachedList = requiredCaches.every(isSettled) && getMergedList();
    if (cachedList) return { list: cachedList, wasFetched: false };
    await ensureFreshLists();
    return { list: getMergedList(), wasFetched: true };
  }

  function formatUnavailableMessage(): string {
    if (caches.length === 0) return "No registry is set, and no configured server matches.";
    const problems = caches.flatMap((cache) => cache.getProblem() ?? []);
    if (quorum > 1) problems.unshift(`Fewer registries than the quorum of ${quorum} are available.`);
    return problems.join(" ") || "The list had already expired when it arrived. Check the system clock.";
  }

  const openCaches = () => Promise.all(caches.map((cache) => cache.open()));
  const matchList = (list: MergedList | undefined, criteria: MatchCriteria): FindResult =>
    list?.match(criteria) ?? createUnavailableResult(formatUnavailableMessage());

  return {
    async find(criteria) {
      const { list, wasFetched } = await loadList();
      const result = matchList(list, criteria);
      if (result.outcome !== "no-match") return result;
      await Promise.all(getActiveCaches().map((cache) => cache.refreshAfterMiss(wasFetched)));
      return getMergedList()?.match(criteria) ?? result;
    },
    async findRevalidated(criteria) {
      await loadList();
      // A failed revalidation can activate a fallback, whose list must be revalidated too.
      for (const _ of caches) {
        const activeCaches = getActiveCaches();
        await Promise.all(activeCaches.map((cache) => cache.revalidate()));
        if (getActiveCaches().every((cache) => activeCaches.includes(cache))) break;
      }
      return matchList(getMergedList(), criteria);
    },
    async listAll() {
      const { list } = await loadList();
      if (!list) return createUnavailableResult(formatUnavailableMessage());
      return { outcome: "found", holders: list.servers.map(toHolder), registry: list.registry };
    },
    async refresh() {
      await openCaches();
      await updateCaches((cache) => cache.refresh(), isHealthy);
      const registry = getActiveCaches().filter(isHealthy).length >= quorum && getMergedList()?.registry;
      if (!registry) throw new IstoError("unavailable", formatUnavailableMessage());
      return registry;
    },
    async listStatuses() {
      await openCaches();
      return caches.map(({ source: { url, keys }, getFresh, getProblem }) => {
        const list = getFresh();
        return { url, pinned: keys.length > 0, copy: list && toRegistryInfo(list), problem: getProblem() };
      });
    },
  };
}

function mergeLists(lists: CachedRegistry[], quorum: number): MergedList {
  const firstList = lists[0] as CachedRegistry;
  const serverLists = lists.map((list) => list.servers);
  const servers = quorum > 1 ? listAgreedServers(serverLists, quorum) : firstList.servers;
  const counted = quorum > 1 && { counted: lists.map((list) => list.url) };
  const registry = Object.freeze({ ...toRegistryInfo(firstList), ...counted });
  return { lists, servers, registry, match: createMatcher(servers, registry) };
}
