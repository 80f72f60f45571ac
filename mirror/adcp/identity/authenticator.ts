import type { FastifyRequest } from "fastify";
import type { HttpClient } from "../../../net/http/http-client.ts";
import { fetchIssuerKeys } from "../../../net/oauth/issuer-keys.ts";
import { getResourceMetadataUrl } from "../../../net/oauth/resource-metadata.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import type { AdcpOptions } from "../../config.ts";
import { findCaller, listAdmittedAgents } from "../../db/adcp/caller-repository.ts";
import { isCallerSuspended } from "../../db/adcp/caller-suspension.ts";
import type { Principal } from "../../domain/adcp/caller.ts";
import { isSigned } from "../signatures/parse-signature.ts";
import { REQUEST_PROFILE } from "../signatures/profiles.ts";
import type { HttpMessage } from "../signatures/signature-base.ts";
import { SignatureError } from "../signatures/signature-error.ts";
import { isApiKey, verifyApiKey } from "./api-keys.ts";
import { fetchAgentKeys } from "./fetch-agent-keys.ts";
import { identifySigner, toHttpMessage } from "./identify-signer.ts";
import { createKeyring, type KeyringDependencies } from "./keyring.ts";
import { createOAuthVerifier } from "./oauth-verifier.ts";

/** `challenge` is the value of the 401 response's WWW-Authenticate header. */
export type Authentication =
  { kind: "authenticated"; principal: Principal } | { kind: "missing" | "invalid"; message: string; challenge: string };

export interface AuthenticatorDependencies extends KeyringDependencies {
  agentUrl: string;
  options: Pick<AdcpOptions, "oauthIssuer" | "oauthAudience">;
  httpClient: HttpClient;
}

export interface Authenticator {
  /** Call once per request, because it consumes the signature's nonce. No identity is read from the body. */
  authenticate(request: FastifyRequest): Promise<Authentication>;
  refreshKeys(): Promise<unknown>;
}

export function createAuthenticator(dependencies: AuthenticatorDependencies): Authenticator {
  const { agentUrl, store, httpClient, logger, now } = dependencies;
  const { oauthIssuer: issuer, oauthAudience } = dependencies.options;
  const { db } = store;
  if (oauthAudience && !issuer) throw new IstoError("input", "--oauth-audience requires --oauth-issuer.");

  const bearerChallenge = issuer
    ? `Bearer resource_metadata="${getResourceMetadataUrl(agentUrl)}"`
    : 'Bearer realm="adcp"';
  const agentKeyring = createKeyring(dependencies, {
    purpose: "request",
    listOwners: () => listAdmittedAgents(db),
    fetchKeys: (agent, signal) =>
      fetchAgentKeys({ httpClient, urlPolicy: "webhook", signal, logger, now }, agent, REQUEST_PROFILE),
  });
  const issuerKeyring = createKeyring(dependencies, {
    purpose: "token",
    listOwners: async () => (issuer ? [issuer] : []),
    fetchKeys: async (owner, signal) => ({ keys: await fetchIssuerKeys(httpClient, owner, signal) }),
  });
  const verifyOAuthToken =
    issuer && createOAuthVerifier({ issuer, audience: oauthAudience ?? agentUrl, keyring: issuerKeyring, db, now });

  async function authenticateSignature(message: HttpMessage): Promise<Authentication> {
    try {
      const subject = await identifySigner({ db, keyring: agentKeyring, now }, REQUEST_PROFILE, message);
      const { kind = "buyer_agent" } = (await findCaller(db, subject)) ?? {};
      return { kind: "authenticated", principal: { subject, kind } };
    } catch (error) {
      if (!(error instanceof SignatureError)) throw error;
      return { kind: "invalid", message: error.message, challenge: error.challenge };
    }
  }

  async function authenticateToken(token: string): Promise<Authentication> {
    const result = await (verifyOAuthToken && !isApiKey(token) ? verifyOAuthToken(token) : verifyApiKey(db, token));
    if ("principal" in result) return { kind: "authenticated", principal: result.principal };
    return { kind: "invalid", message: result.reason, challenge: `${bearerChallenge}, error="invalid_token"` };
  }

  async function authenticateCredentials(request: FastifyRequest): Promise<Authentication> {
    const message = toHttpMessage(agentUrl, request);
    // An invalid signature never falls back to a token, or corrupting it would force the weaker check.
    if (isSigned(message)) return authenticateSignature(message);
    const token = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? "")?.[1];
    if (token) return authenticateToken(token);
    return { kind: "missing", message: "Send a bearer token, or sign the request.", challenge: bearerChallenge };
  }

  return {
    async authenticate(request) {
      const result = await authenticateCredentials(request);
      if (result.kind !== "authenticated" || !(await isCallerSuspended(db, result.principal.subject))) return result;
      const message = "The caller is suspended after a restore, until the operator runs isto admin resume-callers.";
      return { kind: "invalid", message, challenge: bearerChallenge };
    },
    refreshKeys: () => Promise.all([agentKeyring.refreshKeySets(), issuerKeyring.refreshKeySets()]),
  };
}
