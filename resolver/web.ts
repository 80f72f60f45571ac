import { listActiveServers } from "../discovery/registry/active-servers.ts";
import { createMatcher } from "../discovery/registry/match.ts";
import { parseQuery, type Query } from "../discovery/registry/query.ts";
import type { RegistryDocument } from "../discovery/registry/read.ts";
import type { Found, NoMatch } from "../discovery/registry/result.ts";

// The entry point for browsers (§3). It imports no Node module.

export {
  type FetchedRegistry,
  type FetchRegistryOptions,
  fetchRegistry,
} from "../discovery/registry/fetch-in-browser.ts";
export { type RegistryDocument, readRegistry } from "../discovery/registry/read.ts";
export type { Cosigner, Holder } from "../discovery/registry/result.ts";
export { IstoError } from "../schemas/rules/errors.ts";
export type { PromptRow } from "./selection/prompt.ts";
export { buildPromptRows as promptRows } from "./selection/prompt-rows.ts";
export type { Query };

/** Returns the active holders in `registry` that match `query`, by the same rules as the resolver's `find`. */
export function findHolders(registry: RegistryDocument, query: Query): Found | NoMatch {
  return createMatcher(listActiveServers(registry.entries), null)(parseQuery(query));
}
