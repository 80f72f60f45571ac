import { getPrimarySubtag } from "../../schemas/rules/language-tags.ts";
import type { Query } from "./query.ts";
import type { ActiveServer, Miss } from "./result.ts";

/** A query, with the profile and tool that an operation requires of a server. */
export interface MatchCriteria extends Query {
  profile?: string;
  tool?: string;
}

type ServerCapabilities = Partial<Pick<ActiveServer, "countries" | "categories" | "languages" | "profiles" | "tools">>;

interface FilterDefinition {
  name: Miss["filter"];
  field: keyof ServerCapabilities;
  matchesValue(value: string, expected: string): boolean;
}

export interface Filter extends FilterDefinition {
  /** A server whose `field` is undefined passes. */
  matchesServer(server: ServerCapabilities): boolean;
}

const isEqual = (value: string, expected: string): boolean => value === expected;

/** §7.1, in the order in which a miss is reported. Expected values have the canonical form from `parseQuery`. */
const FILTER_DEFINITIONS: FilterDefinition[] = [
  { name: "country", field: "countries", matchesValue: isEqual },
  { name: "category", field: "categories", matchesValue: isCategory },
  { name: "language", field: "languages", matchesValue: (tag, expected) => getPrimarySubtag(tag) === expected },
  { name: "profile", field: "profiles", matchesValue: isEqual },
  { name: "tool", field: "tools", matchesValue: isEqual },
];

/** Returns one filter for each field that `criteria` sets. */
export function buildFilters(criteria: Partial<MatchCriteria>): Filter[] {
  return FILTER_DEFINITIONS.flatMap((definition) => {
    const expected = criteria[definition.name];
    if (expected === undefined) return [];
    const isMatch = (value: string): boolean => definition.matchesValue(value, expected);
    return {
      ...definition,
      matchesServer: (server: ServerCapabilities) => server[definition.field]?.some(isMatch) ?? true,
    };
  });
}

/** Returns the name of the first filter that `server` fails, or `undefined` if it matches. */
export function findFailedFilter(
  server: ServerCapabilities,
  criteria: Partial<MatchCriteria>,
): Miss["filter"] | undefined {
  return buildFilters(criteria).find(({ matchesServer }) => !matchesServer(server))?.name;
}

/** A URI also matches its last segment: `https://schema.org/Vehicle` matches `vehicle`, `…/toy-vehicle` does not. */
export function isCategory(declared: string, expected: string): boolean {
  if (!declared.includes(":")) return declared === expected;
  const uri = declared.toLowerCase();
  return uri === expected || uri.split(/[/#:]/).findLast(Boolean) === expected;
}
