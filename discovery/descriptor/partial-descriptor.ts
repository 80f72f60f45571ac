import type { DeclaredServer } from "../../schemas/json/generated/holder-descriptor.ts";
import { normalizeServer } from "../../schemas/rules/declared.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { isInScope } from "../../schemas/rules/scope.ts";
import { isObject, toArray } from "../../schemas/rules/shape.ts";

/** The parts of an invalid descriptor that can still be checked, so that its holder learns every problem at once. */
export interface PartialDescriptor {
  /** `registry.terms`, or an empty string. */
  terms: string;
  /** Keyed by index in `servers`. Only `url`, `binding` and `profiles` are set. */
  servers: Map<number, DeclaredServer>;
}

/** Keeps only servers whose url is valid and within the scope of `host` (§2.2), so that no other URL is requested. */
export function extractPartialDescriptor(
  { registry, servers }: { registry?: unknown; servers?: unknown },
  host: string | undefined,
): PartialDescriptor {
  const checkableServers = new Map<number, DeclaredServer>();
  const seenUrls = new Set<string>();
  for (const [index, server] of toArray(servers).entries()) {
    if (!isObject(server) || typeof server.url !== "string" || server.url.length > limits.urlLength) continue;
    const declared = normalizeServer({
      url: server.url,
      binding: typeof server.binding === "string" ? server.binding : "mcp",
      profiles: [server.profiles].flat().filter((profile) => typeof profile === "string"),
      countries: [],
      categories: [],
      languages: [],
    });
    if (host === undefined || !isInScope(host, declared.url) || seenUrls.has(declared.url)) continue;
    seenUrls.add(declared.url);
    checkableServers.set(index, declared);
  }
  const terms = isObject(registry) && typeof registry.terms === "string" ? registry.terms : "";
  return { terms, servers: checkableServers };
}
