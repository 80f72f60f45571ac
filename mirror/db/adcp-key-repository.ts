import { defineStoredDocument } from "./documents.ts";
import type { Db, Tables } from "./types.ts";

interface KeyHistory {
  version: 1;
  revokedKids: string[];
  /** Keys that no longer sign, each published until `expiresAt`. A `kid` is the public key. */
  previousKeys: { kid: string; expiresAt: number }[];
}

export interface AdcpKey {
  kid: string;
  state: Tables["keys"]["state"] | "previous";
}

const storedHistory = defineStoredDocument<KeyHistory>("adcp-key-history");

/** The published keys, with the signing key first. */
export async function listAdcpKeys(db: Db, now: number): Promise<AdcpKey[]> {
  const query = db.selectFrom("keys").select(["id as kid", "state"]).where("purpose", "=", "adcp");
  const keys: AdcpKey[] = await query.orderBy("state", "desc").execute();
  // Read second, so that a concurrent rotation cannot hide the key that it replaces.
  for (const { kid, expiresAt } of (await loadHistory(db)).previousKeys) {
    if (expiresAt > now && !keys.some((key) => key.kid === kid)) keys.push({ kid, state: "previous" });
  }
  return keys;
}

export async function listRevokedAdcpKids(db: Db): Promise<string[]> {
  return (await loadHistory(db)).revokedKids;
}

/** Makes the next key, which must exist, the signing key. The old private key is erased; its public key stays. */
export async function promoteNextAdcpKey(transaction: Db, now: number, retentionMs: number): Promise<void> {
  const { id: kid } = await transaction
    .deleteFrom("keys")
    .where("purpose", "=", "adcp")
    .where("state", "=", "signing")
    .returning("id")
    .executeTakeFirstOrThrow();
  await transaction.updateTable("keys").set({ state: "signing" }).where("purpose", "=", "adcp").execute();
  const history = await loadHistory(transaction);
  const previousKeys = history.previousKeys.filter(({ expiresAt }) => expiresAt > now);
  previousKeys.push({ kid, expiresAt: now + retentionMs });
  await storedHistory.write(transaction, { ...history, previousKeys });
}

/** Deletes the key, which must not be the signing key, and adds `kid` to the revocation list. */
export async function revokeAdcpKey(transaction: Db, kid: string): Promise<void> {
  await transaction.deleteFrom("keys").where("purpose", "=", "adcp").where("id", "=", kid).execute();
  const { version, revokedKids, previousKeys } = await loadHistory(transaction);
  await storedHistory.write(transaction, {
    version,
    revokedKids: [...revokedKids, kid],
    previousKeys: previousKeys.filter((key) => key.kid !== kid),
  });
}

async function loadHistory(db: Db): Promise<KeyHistory> {
  return (await storedHistory.read(db)) ?? { version: 1, revokedKids: [], previousKeys: [] };
}
