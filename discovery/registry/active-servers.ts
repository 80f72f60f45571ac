import type { Entry } from "../../schemas/json/generated/registry.ts";
import { isInScope } from "../../schemas/rules/scope.ts";
import type { ActiveServer } from "./result.ts";

/** The servers that an agent may use (§7.1). §2.2 is applied here, so a list cannot pair one host's name with another host's URL. */
export function listActiveServers(entries: readonly Entry[]): ActiveServer[] {
  return entries.flatMap(listActiveEntryServers);
}

export function listActiveEntryServers({ id, declared: { operator }, servers }: Entry): ActiveServer[] {
  return servers
    .filter(({ declared, observed }) => observed.status === "active" && !declared.deprecated)
    .filter(({ declared }) => declared.binding === "mcp" && isInScope(id, declared.url))
    .map(({ declared: { url, countries, categories, languages, profiles }, observed: { checkedAt, tools } }) => ({
      host: id,
      operator: operator.name,
      url,
      countries,
      categories,
      languages,
      profiles,
      checkedAt,
      tools: tools ?? [],
    }));
}
