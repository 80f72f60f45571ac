import { isDeepStrictEqual } from "node:util";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import { findExclusion, listExclusions } from "../../db/exclusion-repository.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { Store } from "../../db/types.ts";
import { toClaim } from "../../domain/claims.ts";
import { coversHost, listDomainSuffixes } from "../../domain/exclusion.ts";
import type { Comparison, HostRecord } from "../../domain/host-record.ts";
import { applyClaim, type VerdictContext } from "../../domain/verdict.ts";

/** Writes the claims of upstream and of the peers to the host records. Excluded hosts are skipped. */
export interface ClaimWriter {
  /** Saves each claim that differs from the stored one. */
  saveEntries(entries: readonly Entry[]): Promise<void>;
  saveDroppedHosts(droppedHosts: string[]): Promise<void>;
  /** Adds the hosts that only a peer lists. If `isComplete`, also deletes those that no peer lists any more. */
  savePeerHosts(peerHosts: Set<string>, isComplete: boolean): Promise<void>;
}

export interface ClaimWriterDependencies {
  store: Pick<Store, "db">;
  hosts: HostRepository;
  getVerdictContext(): VerdictContext;
}

type HostClaim = [host: string, claim: Comparison["claim"]];

export function createClaimWriter({ store: { db }, hosts, getVerdictContext }: ClaimWriterDependencies): ClaimWriter {
  /** Without this limit, an upstream that rotates host names would fill the store with dropped hosts. */
  const getRemainingCapacity = (): number => Math.max(0, limits.mirrorHosts - hosts.list().length);
  const deleteHost = (host: string) => hosts.update(host, () => undefined);

  async function saveClaims(claims: HostClaim[]): Promise<void> {
    if (claims.length === 0) return;
    const exclusions = await listExclusions(db);
    const exclusionsByHost = new Map(exclusions.map((exclusion) => [exclusion.host, exclusion]));
    const isExcluded = (host: string): boolean =>
      listDomainSuffixes(host).some((suffix) => {
        const exclusion = exclusionsByHost.get(suffix);
        return exclusion !== undefined && coversHost(exclusion, host);
      });
    const allowedClaims = claims.filter(([host]) => !isExcluded(host));
    await Promise.all(
      allowedClaims.map(([host, claim]) =>
        hosts.update(host, (record) => applyClaim(record, host, claim, getVerdictContext())),
      ),
    );
    // The operator may have added an exclusion during the writes.
    if (isDeepStrictEqual(await listExclusions(db), exclusions)) return;
    const deletions = allowedClaims.map(async ([host]) => (await findExclusion(db, host)) && deleteHost(host));
    await Promise.all(deletions);
  }

  return {
    async saveEntries(entries) {
      const isChanged = ([host, claim]: HostClaim): boolean => {
        const storedClaim = hosts.get(host)?.comparison?.claim;
        return !storedClaim || JSON.stringify(claim) !== JSON.stringify(storedClaim);
      };
      for await (const batch of iterateInBatches(entries)) {
        await saveClaims(batch.map((entry): HostClaim => [entry.id, toClaim(entry)]).filter(isChanged));
      }
    },
    async saveDroppedHosts(droppedHosts) {
      const capacity = getRemainingCapacity();
      const isRetained = (host: string, index: number) => index < capacity || hosts.get(host)?.comparison?.kept;
      const excessHosts = droppedHosts.filter((host, index) => !isRetained(host, index));
      await saveClaims(droppedHosts.filter(isRetained).map((host) => [host, "dropped"]));
      await Promise.all(excessHosts.map(deleteHost));
    },
    async savePeerHosts(peerHosts, isComplete) {
      const newHosts = [...peerHosts].filter((host) => !hosts.get(host)).slice(0, getRemainingCapacity());
      await saveClaims(newHosts.map((host) => [host, "peer"]));
      if (!isComplete) return;
      const isObsolete = (record: HostRecord | undefined): boolean =>
        record?.comparison?.claim === "peer" && !record.comparison.kept && !peerHosts.has(record.host);
      const obsoleteRecords = hosts.list().filter(isObsolete);
      await Promise.all(
        obsoleteRecords.map(({ host }) => hosts.update(host, (record) => (isObsolete(record) ? undefined : record))),
      );
    },
  };
}
