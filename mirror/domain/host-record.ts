import type { DeclaredServer, Operator } from "../../schemas/json/generated/holder-descriptor.ts";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import type { Difference, Verdict } from "../../schemas/json/generated/report.ts";
import type { Problem } from "../../schemas/rules/problems.ts";
import type { RemovalClass } from "../../schemas/rules/removal-class.ts";
import type { GraceTimer } from "./grace-timer.ts";
import type { History } from "./history.ts";

/** The stored state of one host. Records are immutable, and times are Unix milliseconds. */
export interface HostRecord {
  host: string;
  /** When the next check is due. */
  dueAt: number;
  /** The last valid content, with the latest observations. */
  entry?: Entry;
  /** When the entry was created. Absent for an entry from version 0.1.0. */
  listedAt?: number;
  /** When one of its servers last passed. */
  passedAt?: number;
  /** The first of the consecutive checks in which no server passed. */
  failingSince?: number;
  lastCheck?: LastCheck;
  /** The number of early retries scheduled since a server stopped being active. */
  retryCount?: number;
  /** The deadline for a check that a resubmission requested. */
  recheckBy?: number;
  history?: History;
  /** Present only on a mirror. */
  comparison?: Comparison;
}

export interface LastCheck {
  at: number;
  slow: boolean;
  /** What the descriptor says about a listing. `unusable` if it could not be fetched or is invalid. */
  listingStatus: "requested" | "notRequested" | "withdrawn" | "unusable";
  /** Problems, followed by warnings. */
  problems: Problem[];
}

/** The fields of upstream's entry that a mirror compares. */
export interface Claim {
  operator: Operator;
  servers: ClaimedServer[];
}

export interface ClaimedServer {
  declared: DeclaredServer;
  active: boolean;
  /** Upstream reports it as unreachable or non-conformant. */
  failing?: true;
  tools?: string[];
  serverName?: string;
}

export interface Comparison {
  /** `dropped` if upstream no longer lists the host, and `peer` if only a peer has listed it. */
  claim: Claim | "dropped" | "peer";
  /** Set by `isto admin keep`: the host is listed even if upstream omits it. */
  kept?: true;
  /** The public class with which upstream's operator removed the host. */
  removalClass?: RemovalClass;
  verdict: Verdict;
  since: number;
  differences: Difference[];
  reason?: string;
  /** Differences that a one-sided block may explain are timed separately from the others. */
  graceTimers?: { explained?: GraceTimer; unexplained?: GraceTimer };
}

export function isClaimed(record: HostRecord | undefined): boolean {
  return typeof record?.comparison?.claim === "object";
}

export function isActive(entry: Entry | undefined): boolean {
  return entry?.servers.some((server) => server.observed.status === "active") ?? false;
}

/** The host's entry in registry.json, or undefined if it is not listed. */
export function getListedEntry({ entry, comparison, lastCheck, passedAt }: HostRecord): Entry | undefined {
  if (!comparison) return entry;
  const { claim, kept, verdict } = comparison;
  // A removal for fraud must take effect at once. Censorship looks the same, so the operator can override it.
  if (typeof claim === "string") return kept ? entry : undefined;
  if (verdict === "confirmed") return entry;
  if (lastCheck?.listingStatus === "notRequested") return undefined;
  return verdict === "pending" || passedAt !== undefined ? entry : undefined;
}
