import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { createAccessTokenVerifier, type FindIssuerKeys } from "../../../net/oauth/access-token-verifier.ts";
import { getResourceMetadataUrl } from "../../../net/oauth/resource-metadata.ts";
import { getErrorMessage } from "../../../schemas/rules/errors.ts";
import { HttpError } from "./http-error.ts";

const PERSON_HEADER = "isto-person";
const MAX_PERSON_LENGTH = 256;

/** Resolves to the person of a request, or rejects with an `HttpError`. */
export type Authenticator = (headers: IncomingHttpHeaders) => Promise<string>;

/** The host authenticates its own users, and names one in each request. */
export function createHostTokenAuthenticator(hostToken: string): Authenticator {
  const computeDigest = (token: string) => createHash("sha256").update(token).digest();
  const expectedDigest = computeDigest(hostToken);
  return async (headers) => {
    if (!timingSafeEqual(computeDigest(readBearerToken(headers) ?? ""), expectedDigest)) {
      throw new HttpError(401, "The Authorization header must contain the host token.", {
        "www-authenticate": "Bearer",
      });
    }
    const person = headers[PERSON_HEADER];
    if (typeof person === "string" && person.length > 0 && person.length <= MAX_PERSON_LENGTH) return person;
    throw new HttpError(
      400,
      `The Isto-Person header must identify the person in 1 to ${MAX_PERSON_LENGTH} characters.`,
    );
  };
}

export interface OauthAuthenticatorDependencies {
  issuer: string;
  findKeys: FindIssuerKeys;
  /** The URL of the MCP endpoint. With port 0 it is known only after `listen`. */
  getResource(): string;
}

/** The person is the pair of issuer and subject, so that a change of issuer exposes nobody's records. */
export function createOauthAuthenticator({
  issuer,
  findKeys,
  getResource,
}: OauthAuthenticatorDependencies): Authenticator {
  return async (headers) => {
    const audience = getResource();
    const challenge = `Bearer resource_metadata="${getResourceMetadataUrl(audience)}"`;
    const token = readBearerToken(headers);
    if (token === undefined)
      throw new HttpError(401, "An access token is required.", { "www-authenticate": challenge });
    const verifyToken = createAccessTokenVerifier({ issuer, audience, findKeys, now: Date.now });
    const result = await verifyToken(token).catch((error) => {
      throw new HttpError(503, getErrorMessage(error), { "retry-after": "30" });
    });
    if (!result.valid)
      throw new HttpError(401, result.reason, { "www-authenticate": `${challenge}, error="invalid_token"` });
    if (result.isClientToken) throw new HttpError(403, "The access token identifies a client, not a person.");
    if (PERSON_HEADER in headers)
      throw new HttpError(400, "Isto-Person is not allowed: the token identifies the person.");
    return JSON.stringify([issuer, result.subject]);
  };
}

function readBearerToken({ authorization }: IncomingHttpHeaders): string | undefined {
  return authorization?.match(/^Bearer +(\S+)$/i)?.[1];
}
