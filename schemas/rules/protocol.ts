export const PROTOCOL_VERSION = "0.2";

/** §3 */
export const REFERENCE_ORIGIN = "https://istointents.org";
export const REFERENCE_REGISTRY = `${REFERENCE_ORIGIN}/registry.json`;

/** §7.5: the line for a holder's server instructions. */
export const REGISTRY_POINTER = `For countries or categories that this server does not serve, see ${REFERENCE_REGISTRY}`;

/** §8 */
export const MCP_REGISTRY_ORIGIN = "https://registry.modelcontextprotocol.io";

/** §8.2: a server.json points to its descriptor at `_meta[PUBLISHER_META_KEY][ISTO_META_KEY]`. */
export const PUBLISHER_META_KEY = "io.modelcontextprotocol.registry/publisher-provided";
export const ISTO_META_KEY = "org.istointents";

/** §10 */
export const DATA_LICENSE = "CC-BY-4.0";

/** §2 */
export const DESCRIPTOR_PATH = "/.well-known/isto-intents.json";

/** §4.2 */
export const SUBMIT_PATH = "/registry/v0/submit";
export const TERMS_PATH = "/registry/terms";

/** An extension: `GET HOST_STATUS_PATH/HOST` returns a `HostStatus`. */
export const HOST_STATUS_PATH = "/registry/v0/hosts";

/** The public keys of a registry or of an AdCP agent. */
export const JWKS_PATH = "/.well-known/jwks.json";

export const CONSENT_LINK = "consent-link";

/** §5.2: the tools that a `consent-link` server must list. */
export const CONSENT_LINK_TOOLS = [
  "intent_publish_intent",
  "intent_get_intent",
  "intent_list_matches",
  "intent_withdraw_intent",
] as const;

/** Optional. Only a server that lists it is offered for searches. */
export const SEARCH_TOOL = "intent_search_offers";

export function getDescriptorUrl(host: string): string {
  return `https://${host}${DESCRIPTOR_PATH}`;
}

/** §5: contains `publicUrl`, so that no other instance identifies itself as istointents.org. */
export function formatRegistryUserAgent(publicUrl: string): string {
  return `IstoIntentsRegistry/${PROTOCOL_VERSION} (+${publicUrl}/registry/)`;
}

/** §6, ordered from best to worst. */
export const STATUSES = ["active", "deprecated", "unreachable", "non-conformant", "unchecked"] as const;

/** A mirror's verdicts, ordered from worst to best. */
export const VERDICTS = ["differs", "omitted", "unverifiable", "pending", "confirmed"] as const;
