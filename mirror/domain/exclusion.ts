import type { RemovalClass } from "../../schemas/rules/removal-class.ts";
import { getRegistrableDomain } from "../../schemas/rules/scope.ts";

/** The operator's decision to keep a host out of the list (§6.3). */
export interface Exclusion {
  host: string;
  /** `removed` covers only `host`; `blocked` also covers its subdomains. */
  kind: "removed" | "blocked";
  removalClass: RemovalClass;
  /** Null for an exclusion from version 0.1.0 that has no audit entry. */
  excludedAt: number | null;
}

export function coversHost(exclusion: Pick<Exclusion, "host" | "kind">, host: string): boolean {
  return host === exclusion.host || (exclusion.kind === "blocked" && host.endsWith(`.${exclusion.host}`));
}

/** `a.b.example` gives `example`, `b.example` and `a.b.example`, in that order. */
export function listDomainSuffixes(host: string): string[] {
  const labels = host.split(".");
  return labels.map((_, index) => labels.slice(index).join(".")).reverse();
}

/** Returns why `domain` must not be blocked, or undefined if it may be. */
export function getBlockError(domain: string): string | undefined {
  // A child of a public suffix is its own registrable domain.
  if (getRegistrableDomain(`child.${domain}`) !== `child.${domain}`) return undefined;
  return `${domain} is a public suffix, so a block would remove unrelated holders. Block a domain under it.`;
}
