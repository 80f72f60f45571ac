import { randomBytes } from "node:crypto";
import {
  createSigner,
  createVerifierKey,
  formatVerifierKey,
  type Signer,
} from "../../../discovery/log/verifier-key.ts";
import { listSnapshotKeyIds } from "../../db/key-repository.ts";
import { storedLogOrigin } from "../../db/log/log-documents.ts";
import type { Db, Store } from "../../db/types.ts";
import { withWriteLock } from "../../db/write-lock.ts";
import { loadSigningKey, type SigningKey } from "../publishing/keys.ts";

// The log's key is the snapshot key, named after the origin, so one rotation replaces both. Neither signature is
// valid as the other: a checkpoint contains newlines, and the signing input of a JWS cannot.

/** Resolves to whether the origin is new. Its random part distinguishes the logs before and after a restore. */
export async function createMissingLogOrigin(store: Store, publicUrl: string): Promise<boolean> {
  if (await storedLogOrigin.read(store.db)) return false;
  return withWriteLock(store, async (transaction) => {
    if (await storedLogOrigin.read(transaction)) return false;
    await storedLogOrigin.write(transaction, `${new URL(publicUrl).host}/log/${randomBytes(6).toString("hex")}`);
    return true;
  });
}

export async function loadLogSigner(db: Db, signingKey?: SigningKey): Promise<Signer> {
  const { id, privateKey } = signingKey ?? (await loadSigningKey(db, "snapshots"));
  return createSigner("log", await loadLogOrigin(db), { x: id, d: String(privateKey.export({ format: "jwk" }).d) });
}

/** The log's verifier key, followed by the next one during a rotation. */
export async function listLogKeys(db: Db): Promise<string[]> {
  const origin = await loadLogOrigin(db);
  const publicKeys = (await listSnapshotKeyIds(db)).map((id) => Buffer.from(id, "base64url"));
  return publicKeys.map((publicKey) => formatVerifierKey(createVerifierKey("log", origin, publicKey)));
}

async function loadLogOrigin(db: Db): Promise<string> {
  const origin = await storedLogOrigin.read(db);
  if (origin === undefined) throw new Error("The store has no log origin. Restart the server to create one.");
  return origin;
}
