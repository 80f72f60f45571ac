import { createAccessTokenVerifier } from "../../../net/oauth/access-token-verifier.ts";
import { findCaller } from "../../db/adcp/caller-repository.ts";
import type { Db } from "../../db/types.ts";
import type { TokenResult } from "../../domain/adcp/caller.ts";
import { isKeySetFresh, type Keyring } from "./keyring.ts";

export interface OAuthVerifierDependencies {
  issuer: string;
  audience: string;
  /** Contains only the issuer's key set. */
  keyring: Keyring;
  db: Db;
  now(): number;
}

export function createOAuthVerifier({ issuer, audience, keyring, db, now }: OAuthVerifierDependencies) {
  const verifyAccessToken = createAccessTokenVerifier({
    issuer,
    audience,
    now,
    async findKeys(kid) {
      const [keySet] = await keyring.findKeySets((key) => kid === undefined || key.kid === kid);
      return keySet && isKeySetFresh(keySet, now()) ? keySet.keys : [];
    },
  });

  return async (token: string): Promise<TokenResult> => {
    const result = await verifyAccessToken(token);
    if (!result.valid) return { reason: result.reason };
    const subject = `oauth:${issuer}#${result.subject}`;
    const { kind = "operator", state } = (await findCaller(db, subject)) ?? {};
    if (state === "revoked") return { reason: "The operator has revoked this caller." };
    // stable_principal: all users of a client would share its identity, and with it one configuration.
    if (kind === "operator" && result.isClientToken) {
      return {
        reason: "The access token identifies an OAuth client. Sign in as a user, or ask the operator to admit it.",
      };
    }
    return { principal: { subject, kind } };
  };
}
