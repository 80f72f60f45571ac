import type { DeclaredServer, Operator } from "../json/generated/holder-descriptor.ts";
import { getHostname } from "./hosts.ts";
import { sanitizeText } from "./text.ts";

// The canonical form of declared fields, so that a descriptor and any registry's copy of it compare equal.
// Unknown fields are dropped, because they may contain personal data (§2.3).

export function normalizeOperator({ name, contact }: Operator): Operator {
  return { name: sanitizeText(name), contact: sanitizeText(contact) };
}

export function normalizeServer(server: DeclaredServer): DeclaredServer {
  return {
    url: normalizeUrl(server.url),
    binding: sanitizeText(server.binding).toLowerCase(),
    profiles: mapUnique(server.profiles, (profile) => sanitizeText(profile).toLowerCase()),
    countries: mapUnique(server.countries, (country) => sanitizeText(country).toUpperCase()),
    categories: mapUnique(server.categories, normalizeCategory),
    languages: mapUnique(server.languages, normalizeLanguage),
    ...(server.mcpRegistryName !== undefined && { mcpRegistryName: server.mcpRegistryName }),
    ...(server.deprecated !== undefined && { deprecated: server.deprecated }),
  };
}

/** Returns the URL in the form that is requested. An invalid URL is only sanitized; `isInScope` rejects it. */
export function normalizeUrl(text: string): string {
  const url = URL.parse(text);
  if (!url) return sanitizeText(text);
  if (url.hostname.endsWith(".")) url.hostname = getHostname(url);
  if (text.includes("#")) url.hash = "";
  return url.href;
}

function normalizeCategory(category: string): string {
  const text = sanitizeText(category);
  return text.includes(":") ? text : text.toLowerCase();
}

/** `SK_sk` becomes `sk-SK`. */
function normalizeLanguage(tag: string): string {
  return sanitizeText(tag)
    .toLowerCase()
    .replaceAll("_", "-")
    .replace(/-[a-z]{2}\b|-[a-z](?=[a-z]{3}\b)/g, (part) => part.toUpperCase());
}

function mapUnique(values: string[], normalizeValue: (value: string) => string): string[] {
  return [...new Set(values.map(normalizeValue))];
}
