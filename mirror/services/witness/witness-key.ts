import { generateKeyPairSync } from "node:crypto";
import { createSigner, type Signer } from "../../../discovery/log/verifier-key.ts";
import { defineStoredDocument } from "../../db/documents.ts";
import type { Store } from "../../db/types.ts";
import { withWriteLock } from "../../db/write-lock.ts";

const storedWitnessKey = defineStoredDocument<{ name: string; privateJwk: { x: string; d: string } }>("witness-key");

/** Creates the key at its first use. Other registries' pins contain it, so its name is stored and it never rotates. */
export async function loadWitnessSigner(store: Store, publicUrl: string): Promise<Signer> {
  const { name, privateJwk } =
    (await storedWitnessKey.read(store.db)) ??
    (await withWriteLock(store, async (transaction) => {
      const { x = "", d = "" } = generateKeyPairSync("ed25519").privateKey.export({ format: "jwk" });
      const newKey = { name: `${new URL(publicUrl).host}/witness`, privateJwk: { x, d } };
      const key = (await storedWitnessKey.read(transaction)) ?? newKey;
      await storedWitnessKey.write(transaction, key);
      return key;
    }));
  return createSigner("witness", name, privateJwk);
}
