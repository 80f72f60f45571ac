import type { EventEmitter } from "node:events";
import type { HostCheck } from "../../discovery/check/check-result.ts";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import type { Report } from "../../schemas/json/generated/report.ts";
import type { HostRecord } from "../domain/host-record.ts";
import type { ReportSources } from "../domain/report.ts";
import type { LogHead, PublishedFile } from "../domain/snapshot-head.ts";

export type { PublishedFile };

/** The behavior that differs between a reference instance and a mirror. */
export interface RegistryMode {
  /** Completes a record that has just been checked. Returns undefined if the host is to be deleted. */
  applyCheckResult(record: HostRecord, now: number): HostRecord | undefined;
  /** Why the first list cannot be published yet. Not called once a list exists. */
  getNotReadyReason(): Promise<string | undefined>;
  getReportSources(): ReportSources;
  getAttribution(): string;
  /** Loads other instances' changes to the state that the other methods read. */
  loadChanges(): Promise<void>;
  /** Calls `listener` when this instance has changed that state. */
  onChange(listener: () => void): void;
}

/** A finished check that has not been stored yet. */
export interface CheckResult {
  check: HostCheck;
  /** Whether it took longer than `limits.slowCheckMs`. */
  slow: boolean;
}

/** Checks hosts and stores the results. Except for `checkNow`, the caller holds the host's check lease. */
export interface HostChecker {
  runCheck(host: string, signal: AbortSignal): Promise<CheckResult>;
  /** The record after a check, with its next due time. Undefined if the host is to be removed. */
  applyCheckResult(
    record: HostRecord,
    result: CheckResult,
    hasCapacityFor: (entry: Entry) => boolean,
  ): HostRecord | undefined;
  /** Stores the result for a known host, unless a local network outage is suspected. */
  saveCheckResult(host: string, result: CheckResult, signal: AbortSignal): Promise<void>;
  /** Acquires the lease, checks a known host and stores the result. */
  checkNow(host: string): Promise<void>;
  isOutageSuspected(): boolean;
  events: EventEmitter<{ checked: [check: HostCheck, durationMs: number] }>;
}

/** One consistent view of the list and the report. `entries` and `report` are the contents of the signed files. */
export interface Snapshot {
  sequence: number;
  /** The sequence of the last change to an entry, a status or a verdict. */
  changeSequence: number;
  generatedAt: string;
  attribution: string;
  /** Ordered by id (§3). */
  entries: readonly Entry[];
  report: Report;
  reportFile: PublishedFile;
  /** Absent until a mirror's first sweep has ended; `notReadyReason` is set instead. */
  list?: { file: PublishedFile; jws: string; log?: LogHead | undefined };
  notReadyReason?: string;
}

export interface SnapshotPublisher {
  /** The snapshot that this instance serves. */
  getSnapshot(): Snapshot;
  /**
   * On a shared store, loads another instance's newer snapshot, so that no client sees the sequence decrease.
   * Never rejects, and waits at most `timings.snapshotLoadTimeoutMs`.
   */
  loadLatestSnapshot(): Promise<void>;
  /** A current or recently replaced file; undefined if the store has no intact copy. */
  loadFile(sha256: string): Promise<PublishedFile | undefined>;
  /** Resolves once every write so far is being served. */
  publishNow(): Promise<void>;
  /** Like `publishNow`, but does not publish if only check times have changed. */
  publishChanges(): Promise<void>;
  /** Calls the listener with the current snapshot, and then with each new one. */
  onPublished(listener: (snapshot: Snapshot) => void): void;
}

export interface SyncResult {
  /** The value of `upstream.problem` in the report. */
  problem: string | null;
  /** Whether upstream's list was not applied: it was unreachable, invalid, wrongly signed or quarantined. */
  failed: boolean;
  peers: { url: string; problem: string | null }[];
}

export interface UpstreamSync {
  /** Schedules a sync within a second. Concurrent requests share one sync. */
  requestSync(): void;
  /** Reads upstream and then the peers. `whole` downloads the list even if it has not changed. */
  sync(scope: "changes" | "whole"): Promise<SyncResult>;
  /** Applies a list that was quarantined because it drops most hosts. */
  acceptQuarantinedList(): Promise<SyncResult>;
  /** Follows and cosigns the log with which upstream has replaced the trusted one. */
  acceptLog(): Promise<SyncResult>;
}

/** Background work that ends after the shutdown signal. */
export interface BackgroundTask {
  completion: Promise<unknown>;
}
