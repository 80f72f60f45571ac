import { crc32 } from "node:zlib";
import { limits } from "../../schemas/rules/limits.ts";
import { getRegistrableDomain } from "../../schemas/rules/scope.ts";

/**
 * Assigns a host to one of `limits.checksPerDomain` shards of its registrable domain. Each shard has one lease, so
 * across all instances a host has at most one check in progress, and a domain at most `limits.checksPerDomain`.
 */
export function getCheckLeaseName(host: string): string {
  return `check:${getRegistrableDomain(host)}:${crc32(host) % limits.checksPerDomain}`;
}
