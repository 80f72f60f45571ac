import { toHolder } from "../../discovery/registry/match.ts";
import { findFailedFilter, type MatchCriteria } from "../../discovery/registry/match-criteria.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import { normalizeServer } from "../../schemas/rules/declared.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { getHostname, getUrlError } from "../../schemas/rules/hosts.ts";
import { CONSENT_LINK } from "../../schemas/rules/protocol.ts";
import { quoteText, sanitizeText } from "../../schemas/rules/text.ts";
import type { ConfiguredServer } from "./types.ts";

/** §7.1: validates the embedding host's own servers, and returns a function that finds the matching ones. */
export function createConfiguredHolderLookup(
  servers: readonly ConfiguredServer[],
): (criteria: MatchCriteria) => Holder[] {
  const entries = servers.map((server) => {
    const holder = parseConfiguredServer(server);
    // Omitted languages match every query, unlike an empty list.
    return { holder, capabilities: { ...holder, languages: server.languages && holder.languages } };
  });
  return (criteria) =>
    entries.filter(({ capabilities }) => !findFailedFilter(capabilities, criteria)).map(({ holder }) => holder);
}

function parseConfiguredServer(configured: ConfiguredServer): Holder {
  const { operator, languages = [], profiles = [CONSENT_LINK], ...server } = configured;
  const createServerError = (reason: string) =>
    new IstoError("input", `The configured server ${quoteText(String(server.url))} can't be used: ${reason}.`);
  const url = URL.parse(server.url);
  if (!url) throw createServerError("it is not a URL");
  const urlError = getUrlError(url);
  if (urlError) throw createServerError(urlError);
  if (![server.countries, server.categories, languages, profiles].every(Array.isArray)) {
    throw createServerError("countries, categories, languages and profiles must be arrays");
  }
  const host = getHostname(url);
  const declared = normalizeServer({ ...server, binding: "mcp", languages, profiles });
  return toHolder({ ...declared, host, operator: sanitizeText(operator ?? host) });
}
