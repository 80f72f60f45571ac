import type { HostStatus } from "../../../schemas/json/generated/host-status.ts";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import type { HostReport } from "../../../schemas/json/generated/report.ts";
import { findExclusion } from "../../db/exclusion-repository.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { Db } from "../../db/types.ts";
import { findWithdrawalTime } from "../../db/withdrawal-repository.ts";
import { findSortedItem } from "../../domain/binary-search.ts";
import { type DayResult, getRecentDays } from "../../domain/history.ts";
import { computeHostStatus } from "../../domain/host-status.ts";
import type { HostChecker, SnapshotPublisher } from "../interfaces.ts";

export interface HostStatusServiceDependencies {
  db: Db;
  hosts: Pick<HostRepository, "get">;
  checker: Pick<HostChecker, "isOutageSuspected">;
  publisher: Pick<SnapshotPublisher, "getSnapshot">;
  now(): number;
}

/** All that is public about one host. `entry` and `report` are from the signed snapshot. */
export interface HostDetails {
  status: HostStatus;
  entry?: Entry | undefined;
  report?: HostReport | undefined;
  /** Absent if the registry has no record of the host. */
  days?: { date: string; result: DayResult }[] | undefined;
}

export interface HostStatusService {
  getHostDetails(host: string): Promise<HostDetails>;
}

export function createHostStatusService(dependencies: HostStatusServiceDependencies): HostStatusService {
  const { db, hosts, checker, publisher, now } = dependencies;
  return {
    async getHostDetails(host) {
      const snapshot = publisher.getSnapshot();
      // §3: snapshots are ordered by id.
      const entry = findSortedItem(snapshot.entries, "id", host);
      const record = hosts.get(host);
      // A listed host needs no query, so its status is served during a database outage.
      const exclusion = entry ? undefined : await findExclusion(db, host);
      const withdrawnAt = entry ? undefined : await findWithdrawalTime(db, host);
      const isOutageSuspected = checker.isOutageSuspected();
      return {
        status: computeHostStatus({ host, entry, record, exclusion, withdrawnAt, isOutageSuspected }),
        entry,
        report: findSortedItem(snapshot.report.hosts, "id", host),
        days: record && getRecentDays(record.history, now()),
      };
    },
  };
}
