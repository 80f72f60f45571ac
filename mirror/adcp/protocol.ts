export const ADCP_MAJOR_VERSION = 3;
export const ADCP_MINOR_VERSION = 2;
export const ADCP_RELEASE = `${ADCP_MAJOR_VERSION}.${ADCP_MINOR_VERSION}`;
/** Served to a request without a pin. */
export const DEFAULT_ADCP_VERSION = "3.2-beta.10";
/** A pre-release pin must match exactly, and `@adcp/sdk` 14.0.0-beta.7 pins beta.5. All have the same responses. */
export const SUPPORTED_ADCP_VERSIONS = ["3.2-beta.5", DEFAULT_ADCP_VERSION, ADCP_RELEASE];

export const ADCP_PATH = "/adcp/mcp";
export const WEBHOOK_PATH = "/adcp/webhook";
export const BRAND_PATH = "/.well-known/brand.json";
export const REVOCATION_LIST_PATH = "/.well-known/governance-revocations.json";

/** The registry's identity as an AdCP agent, in brand.json, challenges and webhooks. */
export function getAgentUrl(publicUrl: string): string {
  return `${publicUrl}${ADCP_PATH}`;
}
