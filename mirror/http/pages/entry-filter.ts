import { buildFilters } from "../../../discovery/registry/match-criteria.ts";
import type { Entry, ListedServer } from "../../../schemas/json/generated/registry.ts";
import { getPrimarySubtag } from "../../../schemas/rules/language-tags.ts";
import { sanitizeText } from "../../../schemas/rules/text.ts";
import { buildSearchText, matchesSearchTerms, parseSearchTerms } from "./search-terms.ts";

export type Facet = "country" | "category" | "language" | "status";
export type EntryFilter = Partial<Record<Facet, string>> & { searchTerms: string[] };

// Holders define their own categories and languages, so the number of values is unbounded.
const MAX_FACET_VALUE_COUNT = 250;

const FACETS: Record<Facet, { getValues(server: ListedServer): string[]; normalize(value: string): string }> = {
  country: { getValues: ({ declared }) => declared.countries, normalize: (code) => code.toUpperCase() },
  category: { getValues: ({ declared }) => declared.categories, normalize: (category) => category.toLowerCase() },
  language: { getValues: ({ declared }) => declared.languages, normalize: getPrimarySubtag },
  status: { getValues: ({ observed }) => [observed.status], normalize: (status) => status.toLowerCase() },
};

// Indexes that are built on first use and garbage-collected with their snapshot.
const searchTextsByEntries = new WeakMap<readonly Entry[], string[]>();
const facetValuesByEntries = new WeakMap<readonly Entry[], Partial<Record<Facet, string[]>>>();

export function parseEntryFilter(query: URLSearchParams): EntryFilter {
  const parseFacet = (facet: Facet) => FACETS[facet].normalize(sanitizeText(query.get(facet) ?? "")) || undefined;
  return {
    country: parseFacet("country"),
    category: parseFacet("category"),
    language: parseFacet("language"),
    status: parseFacet("status"),
    searchTerms: parseSearchTerms(query),
  };
}

/** The entries in which one server passes every filter, matched as an agent would, in list order. */
export function filterEntries(entries: readonly Entry[], { searchTerms, ...facets }: EntryFilter): readonly Entry[] {
  const candidates = searchTerms.length > 0 ? searchEntries(entries, searchTerms) : entries;
  if (!Object.values(facets).some(Boolean)) return candidates;
  const filters = buildFilters(facets);
  const isMatch = ({ declared, observed }: ListedServer): boolean =>
    (!facets.status || observed.status === facets.status) &&
    filters.every(({ matchesServer }) => matchesServer(declared));
  return candidates.filter(({ servers }) => servers.some(isMatch));
}

/** The server's values for `facet`, with those that match the filter first. */
export function sortMatchingValuesFirst(server: ListedServer, facet: Facet, filter: EntryFilter): string[] {
  const { getValues, normalize } = FACETS[facet];
  const getRank = (value: string): number => (normalize(value) === filter[facet] ? 0 : 1);
  return filter[facet] ? getValues(server).toSorted((a, b) => getRank(a) - getRank(b)) : getValues(server);
}

/** The most frequent values of `facet`. */
export function listFacetValues(entries: readonly Entry[], facet: Facet): string[] {
  const valuesByFacet = facetValuesByEntries.get(entries) ?? {};
  facetValuesByEntries.set(entries, valuesByFacet);
  valuesByFacet[facet] ??= findFrequentValues(entries, facet);
  return valuesByFacet[facet];
}

function searchEntries(entries: readonly Entry[], searchTerms: string[]): Entry[] {
  const searchTexts =
    searchTextsByEntries.get(entries) ?? entries.map(({ id, declared }) => buildSearchText(id, declared.operator.name));
  searchTextsByEntries.set(entries, searchTexts);
  return entries.filter((_, index) => matchesSearchTerms(searchTexts[index] ?? "", searchTerms));
}

function findFrequentValues(entries: readonly Entry[], facet: Facet): string[] {
  const { getValues, normalize } = FACETS[facet];
  const countsByValue = new Map<string, number>();
  for (const { servers } of entries) {
    for (const server of servers) {
      for (const value of getValues(server)) countsByValue.set(value, (countsByValue.get(value) ?? 0) + 1);
    }
  }
  const topValueCounts = [...countsByValue].sort((a, b) => b[1] - a[1]).slice(0, MAX_FACET_VALUE_COUNT);
  return [...new Set(topValueCounts.map(([value]) => normalize(value)))];
}
