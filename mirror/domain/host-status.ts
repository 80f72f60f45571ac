import type { HostStatus } from "../../schemas/json/generated/host-status.ts";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import { type Problem, problemKinds } from "../../schemas/rules/problems.ts";
import type { RemovalClass } from "../../schemas/rules/removal-class.ts";
import type { Exclusion } from "./exclusion.ts";
import { formatTimestamp } from "./format-timestamp.ts";
import type { HostRecord } from "./host-record.ts";

export const REMOVAL_REASONS: Record<RemovalClass, string> = {
  fraud: "The registry's operator removed it as fraudulent or misleading.",
  legal: "The registry's operator removed it for legal reasons.",
  terms: "The registry's operator removed it under the registry's terms.",
  "operator-request": "It was removed at the request of the holder's operator.",
  unspecified: "The registry's operator removed it, and published no reason.",
};

export interface HostStatusInput {
  host: string;
  /** The host's entry in the signed list. */
  entry?: Entry | undefined;
  record?: HostRecord | undefined;
  exclusion?: Exclusion | undefined;
  withdrawnAt?: number | undefined;
  isOutageSuspected: boolean;
}

/** The public status of a host. It never contains the operator's `--reason`. */
export function computeHostStatus(input: HostStatusInput): HostStatus {
  const { host, entry, record, isOutageSuspected } = input;
  const findings = record?.lastCheck?.problems ?? [];
  const isWarning = ({ code }: Problem): boolean => problemKinds[code].effect === "warning";
  return {
    host,
    ...computeState(input),
    checkedAt: formatTimestamp(record?.lastCheck?.at),
    nextCheckAt: formatTimestamp(record?.dueAt),
    outageSuspected: isOutageSuspected || undefined,
    servers: (entry?.servers ?? []).map(({ declared: { url }, observed: { status, problem } }) => ({
      url,
      status,
      problem,
    })),
    problems: findings.filter((finding) => !isWarning(finding)),
    warnings: findings.filter(isWarning),
  };
}

function computeState({
  entry,
  record,
  exclusion,
  withdrawnAt,
}: HostStatusInput): Pick<HostStatus, "state" | "since" | "reason" | "removalClass"> {
  if (entry) {
    const observations = entry.servers.map(({ observed }) => observed);
    if (observations.some(({ status }) => status === "active" || status === "deprecated")) {
      return { state: "listed", since: formatTimestamp(record?.listedAt) };
    }
    const reason = observations.find(({ problem }) => problem)?.problem ?? "None of its servers can be checked.";
    return { state: "failing", since: formatTimestamp(record?.failingSince), reason };
  }
  if (exclusion) {
    const { excludedAt, removalClass } = exclusion;
    return {
      state: "removed",
      since: formatTimestamp(excludedAt),
      reason: REMOVAL_REASONS[removalClass],
      removalClass,
    };
  }
  const lastCheck = record?.lastCheck;
  if (lastCheck ? lastCheck.listingStatus === "withdrawn" : withdrawnAt !== undefined) {
    return { state: "withdrawn", since: formatTimestamp(withdrawnAt), reason: problemKinds.withdrawn.summary };
  }
  return { state: "unknown", reason: getUnlistedReason(record) };
}

function getUnlistedReason(record: HostRecord | undefined): string {
  if (!record) return "This registry has no entry for the host.";
  if (typeof record.comparison?.claim === "string") return "This mirror's upstream does not list the host.";
  if (!record.lastCheck) return "This mirror has not checked the host yet.";
  return record.lastCheck.problems[0]?.message ?? "The host is not in the published list yet.";
}
