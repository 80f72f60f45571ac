import { createPrivateKey, generateKeyPairSync, type JsonWebKey, type KeyObject } from "node:crypto";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { listAdcpKeys } from "../../db/adcp-key-repository.ts";
import {
  getSigningKeyRow,
  insertKey,
  type KeyRow,
  listSnapshotKeyIds,
  replaceSnapshotKey,
} from "../../db/key-repository.ts";
import type { Db } from "../../db/types.ts";

export interface SigningKey {
  /** The Ed25519 public key in base64url. It is both the `kid` and the value in a pin. */
  id: string;
  privateKey: KeyObject;
}

/**
 * Snapshots and AdCP messages have separate keys, so that a signature for one is never valid for the other.
 * Resolves to whether the snapshot key is new.
 */
export async function createMissingKeys(db: Db): Promise<boolean> {
  const isSnapshotKeyNew = await createKey(db, "snapshots", "signing");
  await createKey(db, "adcp", "signing");
  return isSnapshotKeyNew;
}

/** Resolves to false, with no change, if that purpose and state already has a key. */
export function createKey(db: Db, purpose: KeyRow["purpose"], state: KeyRow["state"]): Promise<boolean> {
  const jwk = generateKeyPairSync("ed25519").privateKey.export({ format: "jwk" });
  return insertKey(db, { id: String(jwk.x), purpose, state, private_jwk: JSON.stringify(jwk) });
}

export async function loadSigningKey(db: Db, purpose: KeyRow["purpose"]): Promise<SigningKey> {
  const row = await getSigningKeyRow(db, purpose);
  return { id: row.id, privateKey: createPrivateKey({ key: JSON.parse(row.private_jwk), format: "jwk" }) };
}

/** The first step of a rotation: creates a key that readers can pin before it signs anything. */
export async function createNextKey(db: Db): Promise<void> {
  await createKey(db, "snapshots", "next");
}

/** The second step of a rotation: the next key becomes the signing key, and the old key is deleted. */
export async function promoteNextKey(db: Db): Promise<void> {
  if (await replaceSnapshotKey(db)) return;
  throw new IstoError("refused", "There is no next key. Run isto admin add-key, and distribute the new pin first.");
}

export async function getJwks(db: Db, now: number): Promise<{ keys: JsonWebKey[] }> {
  const snapshotKeys = (await listSnapshotKeyIds(db)).map(toPublicJwk);
  const adcpKeys = (await listAdcpKeys(db, now)).map(({ kid }) => ({
    ...toPublicJwk(kid),
    adcp_use: "request-signing",
  }));
  return { keys: [...snapshotKeys, ...adcpKeys] };
}

function toPublicJwk(kid: string): JsonWebKey {
  return { kty: "OKP", crv: "Ed25519", x: kid, kid, alg: "EdDSA", use: "sig", key_ops: ["verify"] };
}
