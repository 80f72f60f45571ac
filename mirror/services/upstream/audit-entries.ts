import pLimit from "p-limit";
import { checkHost } from "../../../discovery/check/check-host.ts";
import type { HttpClient } from "../../../net/http/http-client.ts";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { getCheckLeaseName } from "../../domain/check-lease-name.ts";
import { toClaim } from "../../domain/claims.ts";
import type { HostRecord } from "../../domain/host-record.ts";
import { applyCheck } from "../../domain/status.ts";
import { applyClaim, computeVerdict } from "../../domain/verdict.ts";

/** Checks every entry once and computes its verdict with no grace period. The records are ordered by host. */
export async function auditEntries(
  httpClient: HttpClient,
  entries: readonly Entry[],
  onChecked: () => void,
): Promise<HostRecord[]> {
  // Each shard is checked sequentially, which applies the server's limit per domain.
  const shards = new Map<string, Entry[]>();
  for (const entry of entries) {
    const name = getCheckLeaseName(entry.id);
    const shard = shards.get(name) ?? [];
    shard.push(entry);
    shards.set(name, shard);
  }

  const records: HostRecord[] = [];
  await pLimit(limits.concurrentChecks).map(shards.values(), async (shard) => {
    for (const entry of shard) {
      const record = await auditEntry(httpClient, entry);
      if (record) records.push(record);
      onChecked();
    }
  });
  return records.sort((a, b) => (a.host < b.host ? -1 : 1));
}

async function auditEntry(httpClient: HttpClient, entry: Entry): Promise<HostRecord | undefined> {
  const check = await checkHost(httpClient, entry.id);
  const now = Date.now();
  const context = { now, graceMs: 0, clockMs: 0, isStale: false };
  const record = applyClaim(undefined, entry.id, toClaim(entry), context);
  return record && computeVerdict(applyCheck(record, check, { now, slow: false, hasCapacityFor: () => true }), context);
}
