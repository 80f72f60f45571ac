import type { JsonWebKey } from "node:crypto";
import { limits } from "../../schemas/rules/limits.ts";
import type { HttpClient } from "../http/http-client.ts";
import { type FetchContext, fetchJsonObject, fetchJwks, KeyDiscoveryError } from "./key-documents.ts";

/** Fetches the issuer's JWKS through its metadata, trying the three metadata URLs in the order that MCP specifies. */
export async function fetchIssuerKeys(
  httpClient: HttpClient,
  issuer: string,
  signal?: AbortSignal,
): Promise<JsonWebKey[]> {
  const context: FetchContext = { httpClient, urlPolicy: "trusted", signal };
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const metadataUrls = new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
  let failure: unknown;
  for (const url of metadataUrls) {
    const metadata = await fetchJsonObject(context, url, limits.keySetBytes).catch((error) => {
      // An outage at one URL takes precedence over a 404 at the others, so that it does not invalidate cached keys.
      if (failure === undefined || failure instanceof KeyDiscoveryError) failure = error;
    });
    if (!metadata) continue;
    // RFC 8414 §3.3
    if (metadata.issuer === issuer && typeof metadata.jwks_uri === "string") {
      return fetchJwks(context, metadata.jwks_uri);
    }
    failure = new KeyDiscoveryError(`${url} must contain jwks_uri, and an issuer equal to --oauth-issuer.`);
  }
  throw failure;
}
