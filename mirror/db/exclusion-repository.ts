import { coversHost, type Exclusion, listDomainSuffixes } from "../domain/exclusion.ts";
import type { Db } from "./types.ts";

const COLUMNS = ["host", "kind", "removal_class as removalClass", "excluded_at as excludedAt"] as const;

/** Every exclusion that covers `host`, the widest first. */
export async function listCoveringExclusions(db: Db, host: string): Promise<Exclusion[]> {
  const rows = await db
    .selectFrom("exclusions")
    .select(COLUMNS)
    .where("host", "in", listDomainSuffixes(host))
    .execute();
  return rows.filter((exclusion) => coversHost(exclusion, host)).sort((a, b) => a.host.length - b.host.length);
}

/** The widest exclusion that covers `host`. */
export async function findExclusion(db: Db, host: string): Promise<Exclusion | undefined> {
  return (await listCoveringExclusions(db, host))[0];
}

export function listExclusions(db: Db): Promise<Exclusion[]> {
  return db.selectFrom("exclusions").select(COLUMNS).orderBy("host").execute();
}

export async function saveExclusion(db: Db, { host, kind, removalClass, excludedAt }: Exclusion): Promise<void> {
  const columns = { kind, removal_class: removalClass, excluded_at: excludedAt };
  await db
    .insertInto("exclusions")
    .values({ host, ...columns })
    .onConflict((conflict) => conflict.column("host").doUpdateSet(columns))
    .execute();
}

export async function deleteExclusion(db: Db, host: string): Promise<void> {
  await db.deleteFrom("exclusions").where("host", "=", host).execute();
}

/** Records that the exclusion of `exclusionHost` keeps the previously listed `host` out. */
export async function saveRemovedHost(db: Db, host: string, exclusionHost: string): Promise<void> {
  await db
    .insertInto("removed_hosts")
    .values({ host, exclusion_host: exclusionHost })
    .onConflict((conflict) => conflict.column("host").doUpdateSet({ exclusion_host: exclusionHost }))
    .execute();
}

export async function deleteRemovedHost(db: Db, host: string): Promise<void> {
  await db.deleteFrom("removed_hosts").where("host", "=", host).execute();
}

/** The removed hosts by the host of their exclusion; with `exclusionHost`, only that exclusion's. */
export async function loadRemovedHosts(db: Db, exclusionHost?: string): Promise<Map<string, string[]>> {
  let query = db.selectFrom("removed_hosts").selectAll().orderBy("host");
  if (exclusionHost !== undefined) query = query.where("exclusion_host", "=", exclusionHost);
  const hostsByExclusion = new Map<string, string[]>();
  for (const row of await query.execute()) {
    const hosts = hostsByExclusion.get(row.exclusion_host) ?? [];
    hosts.push(row.host);
    hostsByExclusion.set(row.exclusion_host, hosts);
  }
  return hostsByExclusion;
}
