import { createHash, randomBytes, timingSafeEqual } from "node:crypto";

export function generateSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** Compares in constant time. */
export function matchesSecret(input: string, secret: string): boolean {
  const computeDigest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(computeDigest(input), computeDigest(secret));
}
