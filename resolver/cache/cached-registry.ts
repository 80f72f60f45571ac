import type { CacheValidators } from "../../discovery/registry/download-options.ts";
import type { ActiveServer, RegistryInfo } from "../../discovery/registry/result.ts";
import { SECOND } from "../../schemas/rules/limits.ts";

/** The fields that a revalidation updates. They are stored separately, so that it does not rewrite the servers. */
export interface Freshness {
  /** Identifies the download that these fields apply to. */
  downloadId: string;
  fetchedAt: number;
  expiresAt: number;
  /** When the registry last confirmed that the same servers are active. */
  revalidatedAt: number;
  validators: CacheValidators;
}

/** A parsed and verified list, reduced to its active servers. */
export interface CachedRegistry extends Freshness {
  url: string;
  metadata: Pick<RegistryInfo, "generatedAt" | "attribution" | "skipped">;
  servers: ActiveServer[];
  /** The error message, if the store rejected it. */
  notSaved?: string;
}

/** Time synchronization sets a clock back by seconds. After a larger change, the age of the list is unknown. */
const MAX_CLOCK_ADJUSTMENT_MS = 30 * SECOND;

export function isFresh({ fetchedAt, expiresAt }: Freshness, now: number): boolean {
  return fetchedAt - MAX_CLOCK_ADJUSTMENT_MS <= now && now < expiresAt;
}

export function toRegistryInfo(cached: CachedRegistry): RegistryInfo {
  const { url, metadata, fetchedAt, expiresAt, validators, notSaved } = cached;
  return {
    url,
    ...metadata,
    fetchedAt: new Date(fetchedAt).toISOString(),
    expiresAt: new Date(expiresAt).toISOString(),
    signed: validators.signed !== undefined,
    ...(validators.witnessed && { cosigners: validators.witnessed.cosigners }),
    ...(notSaved && { notSaved }),
  };
}
