import type { JsonWebKey } from "node:crypto";
import { createLocalJWKSet, errors, type JWK, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import { IstoError } from "../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../schemas/rules/limits.ts";

// RFC 9068 specifies at+jwt; Auth0, Entra and Keycloak send JWT by default.
const ACCESS_TOKEN_TYPE = /^(application\/)?(at\+)?jwt$/i;

/** Resolves to the issuer's current keys, fetched again if `kid` is unknown; empty if they are unavailable. */
export type FindIssuerKeys = (kid: string | undefined) => Promise<JsonWebKey[]>;

export interface AccessTokenVerifierDependencies {
  issuer: string;
  audience: string;
  findKeys: FindIssuerKeys;
  now(): number;
}

export type AccessTokenResult =
  /** `isClientToken`: the token identifies an OAuth client and no end user. */
  { valid: true; subject: string; isClientToken: boolean } | { valid: false; reason: string };

/** Rejects with an "unavailable" `IstoError` while the issuer's keys are unavailable: a new sign-in would not help. */
export type AccessTokenVerifier = (token: string) => Promise<AccessTokenResult>;

/** Verifies JWT bearer access tokens that `issuer` signed for `audience`. */
export function createAccessTokenVerifier(dependencies: AccessTokenVerifierDependencies): AccessTokenVerifier {
  const { issuer, audience, findKeys, now } = dependencies;

  const getKey: JWTVerifyGetKey = async (header) => {
    const keys = await findKeys(header.kid);
    if (keys.length === 0) throw new IstoError("unavailable", "The OAuth issuer's keys are unavailable. Retry later.");
    return createLocalJWKSet({ keys: keys as JWK[] })(header);
  };

  return async (token) => {
    try {
      const { payload, protectedHeader } = await jwtVerify(token, getKey, {
        issuer,
        audience,
        requiredClaims: ["exp"],
        currentDate: new Date(now()),
        clockTolerance: limits.signatureSkewMs / SECOND,
      });
      return checkClaims(payload, protectedHeader.typ);
    } catch (error) {
      if (!(error instanceof errors.JOSEError)) throw error;
      return { valid: false, reason: describeJoseError(error) };
    }
  };
}

function checkClaims(claims: JWTPayload, type = "JWT"): AccessTokenResult {
  const { sub, cnf } = claims;
  if (!ACCESS_TOKEN_TYPE.test(type)) return { valid: false, reason: "The token's typ must be at+jwt or JWT." };
  if (typeof sub !== "string" || !/^\P{C}{1,255}$/u.test(sub)) {
    return { valid: false, reason: "The access token's sub must be 1 to 255 printable characters." };
  }
  if (cnf !== undefined) {
    return { valid: false, reason: "The access token has a cnf claim; only bearer tokens are supported." };
  }
  return { valid: true, subject: sub, isClientToken: isClientToken(claims) };
}

/** Each issuer marks client-credentials tokens differently. */
function isClientToken(claims: JWTPayload): boolean {
  const { sub, client_id, azp, cid, oid, scp, idtyp, preferred_username, clientHost } = claims;
  const matchesRfc9068 = [client_id, azp, cid].includes(sub);
  const matchesAuth0 = sub === `${azp ?? client_id}@clients`;
  const matchesEntra = idtyp === "app" || (sub === oid && scp === undefined);
  const matchesKeycloak = clientHost !== undefined || String(preferred_username).startsWith("service-account-");
  return matchesRfc9068 || matchesAuth0 || matchesEntra || matchesKeycloak;
}

function describeJoseError(error: errors.JOSEError): string {
  if (error instanceof errors.JWTExpired) return "The access token has expired.";
  if (error instanceof errors.JWTClaimValidationFailed) {
    return `The access token's ${error.claim} claim is missing or invalid for this server.`;
  }
  return "The token is not a JWT signed by the configured OAuth issuer.";
}
