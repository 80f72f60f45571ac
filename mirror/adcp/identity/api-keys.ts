import { hash, randomBytes } from "node:crypto";
import { findApiKeyOwner } from "../../db/adcp/caller-repository.ts";
import type { Db } from "../../db/types.ts";
import type { TokenResult } from "../../domain/adcp/caller.ts";

// Distinguishes an API key from an OAuth token, and lets secret scanners recognize it.
const API_KEY_PREFIX = "isto_";

export function isApiKey(token: string): boolean {
  return token.startsWith(API_KEY_PREFIX);
}

/** Only `keyHash` is stored. A 256-bit random key needs neither a salt nor a slow hash. */
export function createApiKey(): { token: string; keyHash: string } {
  const token = API_KEY_PREFIX + randomBytes(32).toString("base64url");
  return { token, keyHash: hash("sha256", token) };
}

export async function verifyApiKey(db: Db, token: string): Promise<TokenResult> {
  const principal = await findApiKeyOwner(db, hash("sha256", token));
  return principal ? { principal } : { reason: "The API key is unknown, rotated or revoked." };
}
