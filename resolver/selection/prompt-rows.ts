import type { Holder } from "../../discovery/registry/result.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { getRegistrableDomain } from "../../schemas/rules/scope.ts";
import { getSkeleton } from "./look-alike.ts";
import type { PromptRow, Warning } from "./prompt.ts";
import { type RandomSource, toShuffled } from "./shuffle.ts";

/** §7.2: builds the rows of a prompt, one per registrable domain, in random order. */
export function buildPromptRows(
  holders: readonly Holder[],
  now: number = Date.now(),
  getRandom?: RandomSource,
): PromptRow[] {
  const holdersByDomain = new Map<string, Holder[]>();
  const domainsBySkeleton = new Map<string, Set<string>>();
  for (const holder of removeDuplicateUrls(holders)) {
    const domain = getRegistrableDomain(holder.host);
    if (!holdersByDomain.get(domain)?.push(holder)) holdersByDomain.set(domain, [holder]);
    for (const skeleton of getSkeletons(holder, domain)) {
      domainsBySkeleton.set(skeleton, (domainsBySkeleton.get(skeleton) ?? new Set()).add(domain));
    }
  }

  function listWarnings(holder: Holder, domain: string): Warning[] {
    const warnings: Warning[] = [];
    const isShared = (skeleton: string): boolean => (domainsBySkeleton.get(skeleton)?.size ?? 0) > 1;
    if (getSkeletons(holder, domain).some(isShared)) warnings.push("look-alike");
    if (holder.checkedAt && now - Date.parse(holder.checkedAt) > limits.staleCheckMs) warnings.push("stale-check");
    return warnings;
  }

  return toShuffled([...holdersByDomain], getRandom).map(([domain, members]) => ({
    domain,
    options: toShuffled(members, getRandom).map((holder) => ({ ...holder, warnings: listWarnings(holder, domain) })),
  }));
}

/** If several entries declare one URL, the entry of the URL's own host is retained, or else the first. */
function removeDuplicateUrls(holders: readonly Holder[]): Holder[] {
  const holdersByUrl = new Map<string, Holder>();
  for (const holder of holders) {
    const isOwnHost = holder.url.startsWith(`https://${holder.host}/`);
    if (isOwnHost || !holdersByUrl.has(holder.url)) holdersByUrl.set(holder.url, holder);
  }
  return [...holdersByUrl.values()];
}

function getSkeletons({ operator }: Holder, domain: string): string[] {
  return [getSkeleton(operator), getSkeleton(domain)];
}
