import type { SignedCheckpoint } from "../../../discovery/evidence/evidence-schema.ts";
import { computeEntriesDigestInBatches } from "../../../discovery/log/native-list-digest.ts";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import type { SignedListFile } from "../../db/witness/finding-repository.ts";
import { findLastSnapshot, findSupersedingSnapshot } from "../../db/witness/upstream-log-repository.ts";
import { isReplayedList } from "../../domain/witness-rules.ts";
import { type LogAuditContext, recordLogFinding } from "./log-findings.ts";
import { proveStoredLeaf } from "./stored-tree.ts";

export interface DownloadedList {
  entries: readonly Entry[];
  /** The issue time that upstream declares for the list, or NaN if it declares none. */
  listTime: number;
  requestedAt: number;
  signedFile: SignedListFile | undefined;
}

export type ListAudit =
  /** `logSize` is the size of the tree that ends with the list's snapshot. */
  { kind: "logged"; logSize: number; problem?: undefined } | { kind: "unlogged" | "replayed"; problem: string };

/** Finds a downloaded list in the stored tree, which must have been extended to `checkpoint` after the download. */
export async function auditList(
  context: LogAuditContext,
  checkpoint: SignedCheckpoint,
  { entries, listTime, requestedAt, signedFile }: DownloadedList,
): Promise<ListAudit> {
  const { db } = context.store;
  const digest = await computeEntriesDigestInBatches(entries);
  const snapshot = await findLastSnapshot(db, digest);
  if (!snapshot) {
    const lastSnapshot = await findLastSnapshot(db);
    const finding = {
      kind: "unlogged-list" as const,
      description: `Upstream served a list that is not in its log, with digest ${digest}.`,
      checkpoints: [checkpoint],
      loggedLeaf: lastSnapshot && (await proveStoredLeaf(db, checkpoint, lastSnapshot)),
    };
    return { kind: "unlogged", problem: await recordLogFinding(context, digest, finding, signedFile) };
  }

  const logSize = snapshot.leaf_index + 1;
  const replacement = await findSupersedingSnapshot(db, logSize);
  if (!replacement) return { kind: "logged", logSize };
  const replacedAt = Date.parse(JSON.parse(replacement.leaf).time);
  if (!isReplayedList({ listTime, replacedAt, seenAt: replacement.seen_at, requestedAt })) {
    return { kind: "logged", logSize };
  }
  const finding = {
    kind: "replayed-list" as const,
    description: `Upstream served the list of leaf ${snapshot.leaf_index}, which leaf ${replacement.leaf_index} of its log had replaced.`,
    checkpoints: [checkpoint],
    loggedLeaf: await proveStoredLeaf(db, checkpoint, replacement),
  };
  return { kind: "replayed", problem: await recordLogFinding(context, digest, finding, signedFile) };
}
