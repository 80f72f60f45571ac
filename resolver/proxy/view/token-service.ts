import { createHmac, randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { limits } from "../../../schemas/rules/limits.ts";
import { openRecords } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import type { ClaimRepository } from "./claim-repository.ts";
import type { ViewToken } from "./protocol.ts";

/** The arguments of a command. `signature` is the hexadecimal HMAC-SHA-256 of `request` under the token's secret. */
export interface SignedRequest {
  request: string;
  tokenId: string;
  signature: string;
}

export interface TokenService {
  issueToken(person: string | undefined): Promise<ViewToken>;
  /** Resolves to true at most once per token, and only for its `person` and before its expiry. */
  redeemToken(signedRequest: SignedRequest, person: string | undefined): Promise<boolean>;
}

/**
 * A secret is derived from one stored key, so issuing a token writes nothing and any instance can redeem it. Commands
 * are signed because hosts may drop a request's `_meta`, and may show its arguments to the model.
 */
export function createTokenService(store: Store, claims: ClaimRepository, clock: () => number): TokenService {
  const keys = openRecords<string>(store, { name: "view-keys", version: 1 });
  let signingKey: string | undefined;

  async function deriveSecret(tokenId: string, person: string | undefined): Promise<string> {
    while (signingKey === undefined) {
      await keys.create("signing", randomBytes(32).toString("hex"));
      signingKey = await keys.get("signing");
    }
    return computeHmac(signingKey, JSON.stringify([tokenId, person]));
  }

  return {
    async issueToken(person) {
      const id = `${clock() + limits.promptTtlMs}-${randomUUID()}`;
      return { id, secret: await deriveSecret(id, person) };
    },
    async redeemToken({ request, tokenId, signature }, person) {
      const expected = Buffer.from(computeHmac(await deriveSecret(tokenId, person), request));
      const actual = Buffer.from(signature);
      if (actual.length !== expected.length || !timingSafeEqual(actual, expected)) return false;
      const expiresAt = Number.parseInt(tokenId, 10);
      return clock() < expiresAt && claims.create(`token-${tokenId}`);
    },
  };
}

function computeHmac(key: string, text: string): string {
  return createHmac("sha256", key).update(text).digest("hex");
}
