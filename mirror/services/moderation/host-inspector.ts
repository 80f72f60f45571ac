import { IstoError } from "../../../schemas/rules/errors.ts";
import { findExclusion, listExclusions, loadRemovedHosts } from "../../db/exclusion-repository.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import { findRefusedSubmission } from "../../db/submission-repository.ts";
import type { Db } from "../../db/types.ts";
import { findWithdrawalTime } from "../../db/withdrawal-repository.ts";
import { type Exclusion, listDomainSuffixes } from "../../domain/exclusion.ts";
import { formatTimestamp } from "../../domain/format-timestamp.ts";
import { getRecentDays } from "../../domain/history.ts";
import { getListedEntry } from "../../domain/host-record.ts";
import { readAuditLog } from "./audit-log.ts";

export interface HostInspectorDependencies {
  db: Db;
  hosts: Pick<HostRepository, "get" | "list">;
  now(): number;
}

/** Read-only reports for the operator. They include private data, such as audit reasons. */
export interface HostInspector {
  explainHost(host: string): Promise<object>;
  /** The newest listings first. */
  listRecentListings(filter: { since?: number | undefined; limit: number }): object[];
  listExclusions(): Promise<object[]>;
}

export function createUnknownHostError(host: string): IstoError {
  return new IstoError("refused", `This registry has no record of ${host}.`);
}

export function createHostInspector({ db, hosts, now }: HostInspectorDependencies): HostInspector {
  async function explainHost(host: string): Promise<object> {
    const record = hosts.get(host);
    const exclusion = await findExclusion(db, host);
    const refusal = await findRefusedSubmission(db, host);
    const withdrawnAt = await findWithdrawalTime(db, host);
    const trail = await readAuditLog(db, { subjects: listAuditSubjects(host) });
    if (!record && !exclusion && !refusal && !withdrawnAt && trail.length === 0) throw createUnknownHostError(host);
    const comparison = record?.comparison;
    return {
      host,
      listed: Boolean(record && getListedEntry(record)),
      exclusion: exclusion && formatExclusion(exclusion),
      refusedSubmission: refusal && { at: formatTimestamp(refusal.at), problems: refusal.problems },
      withdrawnAt: formatTimestamp(withdrawnAt),
      listedAt: formatTimestamp(record?.listedAt),
      checkedAt: formatTimestamp(record?.lastCheck?.at),
      passedAt: formatTimestamp(record?.passedAt),
      dueAt: formatTimestamp(record?.dueAt),
      problems: record?.lastCheck?.problems,
      entry: record?.entry,
      comparison: comparison && { ...comparison, since: formatTimestamp(comparison.since) },
      days: getRecentDays(record?.history, now()).filter(({ result }) => result !== "unchecked"),
      trail,
    };
  }

  return {
    explainHost,
    listRecentListings: ({ since = 0, limit }) =>
      hosts
        .list()
        .filter((record) => getListedEntry(record) && record.listedAt !== undefined && record.listedAt >= since)
        .sort((a, b) => (b.listedAt ?? 0) - (a.listedAt ?? 0))
        .slice(0, limit)
        .map(({ host, listedAt, entry }) => ({
          host,
          listedAt: formatTimestamp(listedAt),
          operator: entry?.declared.operator.name,
        })),
    async listExclusions() {
      const removedHosts = await loadRemovedHosts(db);
      return (await listExclusions(db)).map((exclusion) => ({
        ...formatExclusion(exclusion),
        removed: removedHosts.get(exclusion.host) ?? [],
      }));
    },
  };
}

/** The host and each parent domain whose block would cover it. */
function listAuditSubjects(host: string): string[] {
  return listDomainSuffixes(host).slice(1);
}

function formatExclusion({ host, kind, removalClass, excludedAt }: Exclusion): object {
  return { host, kind, class: removalClass, since: formatTimestamp(excludedAt) };
}
