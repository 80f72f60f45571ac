import pLimit from "p-limit";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { createProblem, type Problem } from "../../../schemas/rules/problems.ts";
import type { RemovalClass } from "../../../schemas/rules/removal-class.ts";
import {
  deleteExclusion,
  deleteRemovedHost,
  findExclusion,
  listCoveringExclusions,
  loadRemovedHosts,
  saveExclusion,
  saveRemovedHost,
} from "../../db/exclusion-repository.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import { deleteRemovalObjects } from "../../db/log/object-repository.ts";
import { endHostWindow } from "../../db/submission-repository.ts";
import type { Db } from "../../db/types.ts";
import { type Exclusion, getBlockError, listDomainSuffixes } from "../../domain/exclusion.ts";
import { getListedEntry } from "../../domain/host-record.ts";
import type { HostChecker, UpstreamSync } from "../interfaces.ts";
import type { HostLister } from "../submissions/host-lister.ts";

export interface ExclusionServiceDependencies {
  db: Db;
  hosts: Pick<HostRepository, "get" | "list" | "update">;
  checker: Pick<HostChecker, "checkNow">;
  lister: Pick<HostLister, "listHost">;
  upstream?: Pick<UpstreamSync, "sync"> | undefined;
  now(): number;
}

export interface ExcludeOptions {
  kind: Exclusion["kind"];
  removalClass: RemovalClass;
  isDryRun?: boolean | undefined;
}

export interface HostListingOutcome {
  host: string;
  listed: boolean;
  problems: Problem[];
}

export interface ReinstateResult {
  listed: boolean;
  hosts: HostListingOutcome[];
  note?: string | undefined;
}

export interface ExclusionService {
  /** §6.3. Resolves to the hosts that were removed, or in a dry run would be. */
  excludeHosts(targets: string[], options: ExcludeOptions): Promise<string[]>;
  /** Deletes the exclusion and lists the hosts that it removed. A second call retries those that failed. */
  reinstateHost(host: string): Promise<ReinstateResult>;
  /** Checks and lists hosts that are not excluded, outside the quotas. */
  importHosts(targets: string[]): Promise<HostListingOutcome[]>;
}

export function createExclusionService(dependencies: ExclusionServiceDependencies): ExclusionService {
  const { db, hosts, checker, lister, upstream, now } = dependencies;

  function findCoveredHosts(targets: string[], kind: Exclusion["kind"]): string[] {
    if (kind === "removed") return targets.filter((host) => hosts.get(host));
    const domains = new Set(targets);
    const isCovered = (host: string): boolean => listDomainSuffixes(host).some((suffix) => domains.has(suffix));
    return hosts.list().flatMap(({ host }) => (isCovered(host) ? [host] : []));
  }

  /** Uses the host writer's transaction, so a concurrent listing either sees the exclusion or precedes it. */
  function storeExclusion(exclusion: Exclusion): Promise<unknown> {
    return hosts.update(exclusion.host, async (record, { transaction }) => {
      const existing = (await listCoveringExclusions(transaction, exclusion.host)).find(
        ({ host }) => host === exclusion.host,
      );
      // A removal never narrows a block.
      if (existing?.kind !== "blocked" || exclusion.kind === "blocked") {
        await saveExclusion(transaction, { ...exclusion, excludedAt: existing?.excludedAt ?? exclusion.excludedAt });
      }
      return record;
    });
  }

  function deleteCoveredHost(host: string): Promise<unknown> {
    return hosts.update(host, async (record, { transaction }) => {
      const exclusion = await findExclusion(transaction, host);
      if (!exclusion) return record;
      await saveRemovedHost(transaction, host, exclusion.host);
      return undefined;
    });
  }

  async function excludeHosts(targets: string[], { kind, removalClass, isDryRun }: ExcludeOptions): Promise<string[]> {
    const blockError = kind === "blocked" && targets.map(getBlockError).find(Boolean);
    if (blockError) throw new IstoError("input", blockError);
    if (isDryRun) return findCoveredHosts(targets, kind);
    await Promise.all(targets.map((host) => storeExclusion({ host, kind, removalClass, excludedAt: now() })));
    const coveredHosts = findCoveredHosts(targets, kind);
    await Promise.all(coveredHosts.map(deleteCoveredHost));
    return coveredHosts;
  }

  async function listHost(host: string): Promise<HostListingOutcome> {
    if (await findExclusion(db, host)) return { host, listed: false, problems: [createProblem("excluded")] };
    if (!upstream) {
      const problems = hosts.get(host) ? [] : (await lister.listHost(host, "operator")).problems;
      return { host, listed: problems.length === 0, problems };
    }
    if (hosts.get(host)) await checker.checkNow(host);
    const record = hosts.get(host);
    return { host, listed: Boolean(record && getListedEntry(record)), problems: [] };
  }

  async function relistHost(host: string): Promise<HostListingOutcome> {
    await endHostWindow(db, host);
    const outcome = await listHost(host);
    const remainingExclusion = await findExclusion(db, host);
    if (!remainingExclusion) await deleteRemovalObjects(db, host);
    if (remainingExclusion) await saveRemovedHost(db, host, remainingExclusion.host);
    else if (upstream || outcome.listed || outcome.problems[0]?.code === "withdrawn") await deleteRemovedHost(db, host);
    return outcome;
  }

  async function reinstateHost(host: string): Promise<ReinstateResult> {
    const exclusion = await findExclusion(db, host);
    const removedHosts = (await loadRemovedHosts(db, host)).get(host);
    if (!exclusion && !removedHosts) throw new IstoError("refused", `${host} is neither removed nor blocked.`);
    if (exclusion && exclusion.host !== host) {
      throw new IstoError("refused", `${host} is under the blocked ${exclusion.host}. Reinstate that domain.`);
    }
    await deleteExclusion(db, host);
    await upstream?.sync("whole");
    if (!removedHosts && exclusion?.kind === "blocked") return relistApexAndWwwHosts(host);
    const outcomes = await pLimit(limits.checksPerDomain).map(removedHosts ?? [host], (name) => relistHost(name));
    return { listed: outcomes.every(({ listed }) => listed), hosts: outcomes };
  }

  /** For a block with no recorded hosts: it removed none, or version 0.1.0 stored it. */
  async function relistApexAndWwwHosts(domain: string): Promise<ReinstateResult> {
    const outcomes = await Promise.all([domain, `www.${domain}`].map(listHost));
    const listedOutcomes = outcomes.filter(({ listed }) => listed);
    const note = upstream
      ? undefined
      : `The block has no record of removed hosts, so only ${domain} and www.${domain} were checked. ` +
        "List any other subdomain with isto admin import.";
    return { listed: listedOutcomes.length > 0, hosts: listedOutcomes, note };
  }

  async function importHosts(targets: string[]): Promise<HostListingOutcome[]> {
    if (upstream) throw new IstoError("refused", "A mirror takes its hosts from upstream, so it cannot import any.");
    return pLimit(limits.concurrentChecks).map(targets, (host) => listHost(host));
  }

  return { excludeHosts, reinstateHost, importHosts };
}
