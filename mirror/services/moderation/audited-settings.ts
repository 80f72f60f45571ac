import { createHash } from "node:crypto";
import { SECOND } from "../../../schemas/rules/limits.ts";
import type { RegistryServerConfig } from "../../config.ts";

/**
 * The settings whose changes are audited, by flag name. An allowlist keeps secrets out of the audit log, and omits
 * the addresses and paths that differ between instances.
 */
export function getAuditedSettings(config: RegistryServerConfig): Record<string, unknown> {
  const { operator, mirror, adcp } = config;
  return {
    "public-url": config.publicUrl,
    terms: config.termsUrl,
    "terms-file": operator.terms && `sha256:${createHash("sha256").update(operator.terms).digest("hex")}`,
    "operator-name": operator.name,
    "operator-contact": operator.contact,
    "check-interval": formatSeconds(config.checkIntervalMs),
    "mcp-registry": config.mcpRegistry ?? "off",
    "trust-proxy": config.trustProxy,
    "allow-network": config.allowNetwork,
    "outbound-proxy": config.outboundProxy && URL.parse(config.outboundProxy)?.origin,
    upstream: mirror?.upstream,
    peer: mirror?.peers,
    "sync-interval": mirror && formatSeconds(mirror.syncIntervalMs),
    grace: mirror && formatSeconds(mirror.graceMs),
    witness: config.witnesses?.addresses,
    "witness-threshold": config.witnesses?.threshold,
    "oauth-issuer": adcp.oauthIssuer,
    "oauth-audience": adcp.oauthAudience,
  };
}

function formatSeconds(durationMs: number): string {
  return `${durationMs / SECOND}s`;
}
