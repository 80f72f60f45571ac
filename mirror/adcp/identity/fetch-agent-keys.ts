import type { JsonWebKey } from "node:crypto";
import type { Logger } from "pino";
import {
  type FetchContext,
  fetchJsonObject,
  fetchJwks,
  fetchOptionalText,
  filterObjects,
  KeyDiscoveryError,
} from "../../../net/oauth/key-documents.ts";
import { getErrorMessage } from "../../../schemas/rules/errors.ts";
import { getHostname } from "../../../schemas/rules/hosts.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { JWKS_PATH } from "../../../schemas/rules/protocol.ts";
import { getRegistrableDomain } from "../../../schemas/rules/scope.ts";
import { getProperty } from "../../../schemas/rules/shape.ts";
import type { FetchedKeys } from "../../db/adcp/key-set-repository.ts";
import { withAgentClient } from "../client/agent-client.ts";
import { REVOCATION_LIST_PATH } from "../protocol.ts";
import { toCanonicalUrl } from "../signatures/canonical-url.ts";
import type { SignatureProfile } from "../signatures/profiles.ts";
import { verifyRevocationList } from "./revocation-list.ts";

// A revocation list may be signed by any agent of the same brand.json. This bounds the JWKS fetches to find its key.
const MAX_SIBLING_AGENT_COUNT = 8;

type JsonObject = Record<string, unknown>;

export interface AgentKeyContext extends FetchContext {
  logger: Logger;
  now(): number;
}

/** The keys of `agent` and their revocations, if its capabilities, its brand.json and its JWKS URL are consistent. */
export async function fetchAgentKeys(
  context: AgentKeyContext,
  agent: string,
  profile: SignatureProfile,
): Promise<FetchedKeys> {
  // A request may be waiting for the result, so all fetches share one deadline.
  const httpClient = context.httpClient.createScopedClient(2 * limits.requestTimeoutMs);
  return discoverKeys({ ...context, httpClient }, agent, profile).finally(httpClient.close);
}

async function discoverKeys(context: AgentKeyContext, agent: string, profile: SignatureProfile): Promise<FetchedKeys> {
  // Only the agent's own origin was chosen by the operator. Any other URL comes from a third party.
  const getContext = (url: URL): AgentKeyContext =>
    url.origin === new URL(agent).origin ? context : { ...context, urlPolicy: "webhook" };

  // AdCP's discovery requires HTTPS, so an upstream on loopback has no brand_json_url.
  if (agent.startsWith("http:")) {
    const keys = await fetchJwks(context, new URL(JWKS_PATH, agent).href);
    return { keys, ...(await fetchRevocations(context, new URL(agent).origin, keys, [])) };
  }
  const { identity } = await withAgentClient(context.httpClient, agent, context, (runTask) =>
    runTask("get_adcp_capabilities", {}),
  );
  const brandUrl = parseHttpsUrl(
    getProperty(identity, "brand_json_url"),
    "identity.brand_json_url in the capabilities",
  );
  const brand = await fetchJsonObject(getContext(brandUrl), brandUrl.href, limits.brandJsonBytes);
  requireAuthorizedOperator(brand, brandUrl, new URL(agent), context.now());
  const entries = [brand, brand.house, ...filterObjects(brand.brands)].flatMap((owner) =>
    filterObjects(getProperty(owner, "agents")),
  );
  const entry = getAgentEntry(entries, agent);
  const jwksUrl = getJwksUrl(entry);
  requireKeyOrigin(identity, `${profile.name}_signing`, jwksUrl);
  const keys = await fetchJwks(getContext(jwksUrl), jwksUrl.href);
  const siblings = entries.filter((other) => other !== entry).slice(0, MAX_SIBLING_AGENT_COUNT);
  return { keys, ...(await fetchRevocations(getContext(brandUrl), brandUrl.origin, keys, siblings)) };
}

/** Publishing a list is optional. Without a valid one the stored schedule, if any, remains and eventually expires. */
async function fetchRevocations(
  context: AgentKeyContext,
  origin: string,
  keys: JsonWebKey[],
  siblings: JsonObject[],
): Promise<Omit<FetchedKeys, "keys">> {
  async function findKey(kid: unknown): Promise<JsonWebKey | undefined> {
    const hasKid = (key: JsonWebKey): boolean => key.kid === kid;
    if (keys.some(hasKid)) return keys.find(hasKid);
    const results = await Promise.allSettled(
      siblings.map(async (entry) => fetchJwks({ ...context, urlPolicy: "webhook" }, getJwksUrl(entry).href)),
    );
    return results.flatMap((result) => (result.status === "fulfilled" ? result.value : [])).find(hasKid);
  }

  const url = origin + REVOCATION_LIST_PATH;
  try {
    const text = await fetchOptionalText(context, url, limits.brandJsonBytes);
    if (text === undefined) return {};
    const list = await verifyRevocationList(text, { origin, findKey }, context.now());
    const revokedKids = keys.flatMap(({ kid }) =>
      typeof kid === "string" && list.revokedKids.includes(kid) ? kid : [],
    );
    return { revokedKids, revocationSchedule: list.schedule };
  } catch (error) {
    context.signal?.throwIfAborted();
    context.logger.warn({ url, reason: getErrorMessage(error) }, "revocation list is unavailable or invalid");
    return {};
  }
}

/** Prevents an agent from claiming another company's brand.json. */
function requireAuthorizedOperator(brand: JsonObject, brandUrl: URL, agent: URL, now: number): void {
  const domain = getRegistrableDomain(getHostname(agent));
  if (domain === getRegistrableDomain(getHostname(brandUrl))) return;
  const operators = filterObjects(brand.authorized_operators).filter(
    ({ valid_from, valid_until }) =>
      (valid_from === undefined || Date.parse(String(valid_from)) <= now) &&
      (valid_until === undefined || now < Date.parse(String(valid_until))),
  );
  if (operators.some((operator) => operator.domain === domain || operator.domain === getHostname(agent))) return;
  throw new KeyDiscoveryError(`brand.json is on another domain, and its authorized_operators omit ${domain}.`);
}

function getAgentEntry(entries: JsonObject[], agent: string): JsonObject {
  const matches = entries.filter(({ url }) => typeof url === "string" && toCanonicalUrl(url) === agent);
  if (matches[0] && matches.length === 1) return matches[0];
  throw new KeyDiscoveryError(
    `brand.json must have exactly one agents[] entry for ${agent}, and has ${matches.length}.`,
  );
}

function getJwksUrl({ url, jwks_uri }: JsonObject): URL {
  return parseHttpsUrl(jwks_uri ?? new URL(JWKS_PATH, String(url)).href, "jwks_uri in brand.json");
}

/** Prevents a party that controls only brand.json from substituting the agent's keys. */
function requireKeyOrigin(identity: unknown, purpose: string, jwksUrl: URL): void {
  const field = `identity.key_origins.${purpose} in the capabilities`;
  if (parseHttpsUrl(getProperty(getProperty(identity, "key_origins"), purpose), field).origin === jwksUrl.origin)
    return;
  throw new KeyDiscoveryError(`${field} must be ${jwksUrl.origin}, the origin of jwks_uri in brand.json.`);
}

function parseHttpsUrl(value: unknown, field: string): URL {
  const url = typeof value === "string" ? toCanonicalUrl(value) : undefined;
  if (url?.startsWith("https:")) return new URL(url);
  throw new KeyDiscoveryError(`${field} is missing, or is not an HTTPS URL.`);
}
