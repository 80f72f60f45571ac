import { limits } from "../../schemas/rules/limits.ts";

/** A published document, identified by the hash of `body`. */
export interface PublishedFile {
  sha256: string;
  body: Buffer;
  gzip: Buffer;
}

/** The state of the transparency log when its last leaf described a snapshot's list. */
export interface LogHead {
  /** The log's verifier key. */
  key: string;
  size: number;
  /** The signed note, without cosignatures. */
  checkpoint: string;
  /** `registry.tlog-proof` under `checkpoint`. */
  proof: string;
}

/** The metadata of the latest snapshot, which all instances share. */
export interface SnapshotHead {
  sequence: number;
  /** The sequence of the last change to an entry, a status or a verdict. */
  changeSequence: number;
  /** The revision of the host records that the snapshot contains. */
  revision: number;
  /** The report's `upstream` and `peers` as JSON. */
  sources: string;
  /** The SHA-256 of the report. */
  report: string;
  /** Absent until a mirror's first sweep has ended. `log` is absent from a head that version 0.1.0 wrote. */
  list?: { sha256: string; generatedAt: number; attribution: string; jws: string; log?: LogHead };
}

/** `latest` increases with every write of host records. `significant` is the last write with a significant change. */
export interface Revisions {
  latest: number;
  significant: number;
}

/** The current state, for comparison with the head. */
export interface PublishState {
  revisions: Revisions;
  sources: string;
  isListReady: boolean;
}

/** The sequence follows the clock, so it does not decrease when an older backup is restored. */
export function getNextSequence(head: SnapshotHead | undefined, now: number): number {
  return head && !isFutureDated(head, now) ? Math.max(head.sequence + 1, now) : now;
}

/** The list gets a new date and signature at least hourly, so that readers can detect a frozen copy. */
export function getRenewalTime(head: SnapshotHead, now: number): number {
  return isFutureDated(head, now) ? now : (head.list?.generatedAt ?? head.sequence) + limits.signatureRenewalMs;
}

/** When the next snapshot is due, unless `state` changes first. */
export function getNextPublishTime(head: SnapshotHead, state: PublishState, now: number): number {
  const { revisions, sources, isListReady } = state;
  if (revisions.significant > head.revision || sources !== head.sources || (isListReady && !head.list)) return now;
  const hasNewCheckTimes = revisions.latest > head.revision;
  return Math.min(
    getRenewalTime(head, now),
    hasNewCheckTimes ? head.sequence + limits.idlePublishIntervalMs : Infinity,
  );
}

/** Such a head was written under a wrong clock, and readers refuse it. */
function isFutureDated(head: SnapshotHead, now: number): boolean {
  return head.sequence > now + limits.maxClockSkewMs;
}
