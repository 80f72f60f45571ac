import type { JsonWebKey } from "node:crypto";
import type { Db } from "../types.ts";
import { type AdcpTables, withAdcpTables } from "./tables.ts";

export type KeyPurpose = AdcpTables["key_sets"]["purpose"];

/** Derived from the last verified revocation list of a key set's owner. */
export interface RevocationSchedule {
  nextUpdateAt: number;
  /** `nextUpdateAt` plus the grace period. */
  staleAt: number;
}

/** The cached public keys of an agent or an OAuth issuer. */
export interface KeySet {
  owner: string;
  keys: JsonWebKey[];
  fetchedAt: number;
  attemptedAt: number;
  revocationSchedule?: RevocationSchedule;
}

export interface FetchedKeys {
  keys: JsonWebKey[];
  revokedKids?: string[];
  /** Undefined keeps the stored schedule, and null clears it. */
  revocationSchedule?: RevocationSchedule | null;
}

/** Resolves to one set per owner, empty for an owner whose keys were never fetched. */
export async function loadKeySets(db: Db, purpose: KeyPurpose, owners: string[]): Promise<KeySet[]> {
  if (owners.length === 0) return [];
  const rows = await withAdcpTables(db)
    .selectFrom("key_sets")
    .selectAll()
    .where("purpose", "=", purpose)
    .where("owner", "in", owners)
    .execute();
  const rowsByOwner = new Map(rows.map((row) => [row.owner, row]));
  return owners.map((owner) => {
    const { keys = "[]", read_at = 0, tried_at = 0, revocation_schedule } = rowsByOwner.get(owner) ?? {};
    const revocationSchedule = revocation_schedule ? JSON.parse(revocation_schedule) : undefined;
    return { owner, keys: JSON.parse(keys), fetchedAt: read_at, attemptedAt: tried_at, revocationSchedule };
  });
}

/** Records a fetch. If `fetched` is undefined the fetch failed, and the stored keys remain. */
export async function saveKeyFetch(
  db: Db,
  purpose: KeyPurpose,
  owner: string,
  fetched: FetchedKeys | undefined,
  now: number,
): Promise<void> {
  // Revocations are written first, so that no reader sees a revoked key as fresh.
  await insertRevokedKeys(db, owner, fetched?.revokedKids ?? []);
  const columns = {
    tried_at: now,
    ...(fetched && { keys: JSON.stringify(fetched.keys), read_at: now }),
    revocation_schedule: fetched?.revocationSchedule && JSON.stringify(fetched.revocationSchedule),
  };
  await withAdcpTables(db)
    .insertInto("key_sets")
    .values({ purpose, owner, keys: "[]", read_at: 0, ...columns })
    .onConflict((conflict) => conflict.columns(["purpose", "owner"]).doUpdateSet(columns))
    .execute();
}

/** Revocations are permanent, so a replayed older revocation list cannot undo one. */
export async function insertRevokedKeys(db: Db, agent: string, kids: string[]): Promise<void> {
  if (kids.length === 0) return;
  await withAdcpTables(db)
    .insertInto("revoked_keys")
    .values(kids.map((kid) => ({ agent, kid })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function listAgentsWithRevokedKey(db: Db, kid: string): Promise<string[]> {
  const rows = await withAdcpTables(db).selectFrom("revoked_keys").select("agent").where("kid", "=", kid).execute();
  return rows.map(({ agent }) => agent);
}
