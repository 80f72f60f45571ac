import { LRUCache } from "lru-cache";
import { buildFilters, type MatchCriteria } from "./match-criteria.ts";
import { describeQuery } from "./query.ts";
import type { ActiveServer, Found, Holder, Miss, NoMatch, RegistryInfo } from "./result.ts";

/** `criteria` must come from `parseQuery`. Equal criteria return the same frozen result. */
export type Matcher = (criteria: MatchCriteria) => Found | NoMatch;

const MAX_CACHED_RESULT_COUNT = 500;
const MAX_CACHED_HOLDER_COUNT = 200_000;
const MAX_REPORTED_VALUE_COUNT = 30;

/** The matcher of the library, the CLI, the proxy and the registry's own MCP tool. */
export function createMatcher(servers: readonly ActiveServer[], registry: RegistryInfo | null): Matcher {
  const resultCache = new LRUCache<string, Found | NoMatch>({
    max: MAX_CACHED_RESULT_COUNT,
    maxSize: MAX_CACHED_HOLDER_COUNT,
    sizeCalculation: ({ holders }) => holders.length + 1,
  });
  return (criteria) => {
    const key = `${criteria.country}\n${criteria.category}\n${criteria.language}\n${criteria.profile}\n${criteria.tool}`;
    let result = resultCache.get(key);
    if (!result) {
      result = Object.freeze(matchServers(servers, criteria, registry));
      Object.freeze(result.holders);
      resultCache.set(key, result);
    }
    return result;
  };
}

/** Returns the public fields of `server`, deeply frozen because results are shared among callers. */
export function toHolder(server: Holder): Holder {
  const { host, operator, url, countries, categories, languages, profiles, checkedAt } = server;
  for (const list of [countries, categories, languages, profiles]) Object.freeze(list);
  const holder = { host, operator, url, countries, categories, languages, profiles };
  return Object.freeze(checkedAt ? Object.assign(holder, { checkedAt }) : holder);
}

function matchServers(
  servers: readonly ActiveServer[],
  criteria: MatchCriteria,
  registry: RegistryInfo | null,
): Found | NoMatch {
  let candidates = servers;
  for (const { name, field, matchesServer } of buildFilters(criteria)) {
    const matches = candidates.filter(matchesServer);
    if (matches.length === 0) {
      const availableValues = [...new Set(candidates.flatMap((server) => server[field]))].sort();
      const miss = { filter: name, onOffer: availableValues.slice(0, MAX_REPORTED_VALUE_COUNT) };
      const message = formatMissMessage(miss, availableValues.length, criteria);
      return { outcome: "no-match", holders: [], registry, miss, message };
    }
    candidates = matches;
  }
  return { outcome: "found", holders: candidates.map(toHolder), registry };
}

function formatMissMessage({ filter, onOffer }: Miss, valueCount: number, criteria: MatchCriteria): string {
  const { country, category, language } = criteria;
  const omittedCount = valueCount - onOffer.length;
  const values = `${onOffer.join(", ") || "none"}${omittedCount > 0 ? ` and ${omittedCount} more` : ""}`;
  switch (filter) {
    case "country":
      return `No active holder serves the country ${country}. Countries on offer: ${values}.`;
    case "category":
      return `No active holder in ${country} serves the category ${category}. Categories on offer there: ${values}.`;
    case "language":
      return `No active holder for ${category} in ${country} has the language ${language}. Languages on offer: ${values}.`;
    default:
      return `No active holder for ${describeQuery(criteria)} has the ${filter} ${criteria[filter]}.`;
  }
}
