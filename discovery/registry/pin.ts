import { IstoError } from "../../schemas/rules/errors.ts";
import { decodeText, parseJson } from "../../schemas/rules/json.ts";
import { KB, limits } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { readTimestamp } from "./field-readers.ts";

/** The maximum size of `registry.jws` and of `registry.tlog-proof`. */
export const MAX_SIGNATURE_BYTES = 32 * KB;

/** The claims of a verified `registry.jws`, and the pinned key that signed them. */
export interface SignedClaims {
  key: string;
  sequence: number;
  issuedAt: string;
  expiresAt: string;
  /** The hex SHA-256 of the list. */
  registry: string;
  /** An extension: stays the same while only check times change. */
  changeSequence?: number;
  /** The verifier key of the registry's transparency log, if it has one. */
  logKey?: string;
  /** The size of that log when its last leaf described this list. */
  logSize?: number;
}

/** Only `pinnedKeys` are trusted: the sender controls the header's `kid`, `jwk` and `alg`. */
export async function verifySignature(jws: Uint8Array, pinnedKeys: readonly string[]): Promise<SignedClaims> {
  const { compactVerify } = await import("jose/jws/compact/verify");
  const compactJws = decodeText(jws).trim();
  for (const key of pinnedKeys) {
    const jwk = { kty: "OKP", crv: "Ed25519", x: key };
    const verificationResult = await compactVerify(compactJws, jwk, { algorithms: ["EdDSA"] }).catch(() => undefined);
    if (verificationResult) return readClaims(parseJson(decodeText(verificationResult.payload)), key);
  }
  throw createVerificationError("No pinned key verifies its signature");
}

/** Rejects freeze, rollback and fast-forward attacks. `minSequence` is the highest sequence seen from the same key. */
export function assertCurrent({ sequence, issuedAt, expiresAt }: SignedClaims, minSequence: number, now: number): void {
  const localTimeText = `the local time is ${new Date(now).toISOString()}`;
  // A stored sequence from the future would make every later valid list look like a rollback.
  if (Math.max(sequence, Date.parse(issuedAt)) > now + limits.maxClockSkewMs) {
    const claims = `issued ${issuedAt}, sequence ${sequence}`;
    throw createVerificationError(
      `Its signature is more than a day ahead (${claims}; ${localTimeText}): check both clocks`,
    );
  }
  if (Date.parse(expiresAt) <= now)
    throw createVerificationError(`Its signature expired at ${expiresAt} (${localTimeText})`);
  if (sequence < minSequence) {
    throw createVerificationError(
      `Possible rollback: expected sequence ${minSequence} or higher, received ${sequence}`,
    );
  }
}

export async function verifyHash(bytes: Uint8Array, claims: SignedClaims): Promise<void> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>));
  assertSignedHash(Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join(""), claims);
}

/** `hash` is the hex SHA-256 of the list that was received. */
export function assertSignedHash(hash: string, claims: SignedClaims): void {
  if (hash !== claims.registry) {
    throw createVerificationError(`The list was altered: expected SHA-256 ${claims.registry}, received ${hash}`);
  }
}

function readClaims(payload: unknown, key: string): SignedClaims {
  const claims = isObject(payload) ? payload : {};
  const { sequence, registry, changeSequence, logKey, logSize } = claims;
  const [issuedAt, expiresAt] = [readTimestamp(claims.issuedAt), readTimestamp(claims.expiresAt)];
  const isHash = typeof registry === "string" && /^[0-9a-f]{64}$/.test(registry);
  if (!isSequence(sequence) || !isHash || !issuedAt || !expiresAt) {
    throw createVerificationError("Its signature lacks a valid sequence, issuedAt, expiresAt or registry claim");
  }
  return {
    key,
    sequence,
    issuedAt,
    expiresAt,
    registry,
    ...(isSequence(changeSequence) && { changeSequence }),
    ...(typeof logKey === "string" && isSequence(logSize) && { logKey, logSize }),
  };
}

function isSequence(value: unknown): value is number {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0;
}

function createVerificationError(reason: string): IstoError {
  return new IstoError("unavailable", `${reason}.`);
}
