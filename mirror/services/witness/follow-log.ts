import type { SignedCheckpoint } from "../../../discovery/evidence/evidence-schema.ts";
import { type ForkProof, proveFork } from "../../../discovery/evidence/fork-proof.ts";
import { parseCheckpointNote } from "../../../discovery/log/checkpoint.ts";
import { areHashesEqual } from "../../../discovery/log/merkle.ts";
import { parseVerifierKey } from "../../../discovery/log/verifier-key.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import {
  deleteRefusedCheckpoint,
  findCosignedCheckpoint,
  listRefusedCheckpoints,
} from "../../db/witness/checkpoint-repository.ts";
import {
  createStoredTileReader,
  saveUpstreamLogRows,
  storedUpstreamLog,
  type UpstreamLogState,
} from "../../db/witness/upstream-log-repository.ts";
import { withWriteLock } from "../../db/write-lock.ts";
import { type LogAuditContext, recordLogFinding } from "./log-findings.ts";
import { replayLeaves } from "./replay-leaves.ts";
import { getStoredTreeSize, isStoredPrefix, proveStoredLeaf } from "./stored-tree.ts";

/** With a `problem`, the stored tree does not describe upstream's current list. */
export type FollowResult =
  { problem: string } | { problem?: undefined; checkpoint: SignedCheckpoint; origin: string; size: number };

/**
 * Extends the stored tree to upstream's checkpoint, and verifies that every checkpoint that the witness has received is
 * a prefix of it. Contradictions are recorded as evidence.
 */
export async function followLog(context: LogAuditContext, previous: UpstreamLogState): Promise<FollowResult> {
  const { store, logClient } = context;
  const origin = parseVerifierKey(previous.logKey).name;
  // These are read first, so that an honest log's served checkpoint is at least as large as each of them.
  const cosignedCheckpoint = await findCosignedCheckpoint(store.db, origin);
  const refusedCheckpoints = await listRefusedCheckpoints(store.db);
  const problems: (string | undefined)[] = [];
  let state = previous;
  try {
    const servedCheckpoint = await logClient.fetchCheckpoint(state.logKey);
    for (const checkpoint of cosignedCheckpoint ? [servedCheckpoint, cosignedCheckpoint] : [servedCheckpoint]) {
      const result = await verifyCheckpoint(context, state, checkpoint);
      const isCosigningSuspended = checkpoint === cosignedCheckpoint ? result.isRejected : state.isCosigningSuspended;
      const hasSuspensionChanged = Boolean(isCosigningSuspended) !== Boolean(state.isCosigningSuspended);
      state = { ...result.state, isCosigningSuspended };
      if (hasSuspensionChanged) await storedUpstreamLog.write(store.db, state);
      problems.push(result.problem);
    }
    for (const { body, ...checkpoint } of refusedCheckpoints) {
      if (!(await isStoredPrefix(store.db, state, parseCheckpointNote(checkpoint.note)))) {
        await recordFork(context, state, checkpoint);
      }
      await deleteRefusedCheckpoint(store.db, body);
    }
    const [size, servedSize] = [getStoredTreeSize(state), parseCheckpointNote(servedCheckpoint.note).size];
    if (servedSize < size)
      problems.push(`Upstream serves a checkpoint of size ${servedSize} after one of size ${size}.`);
    const problem = problems.find(Boolean);
    return problem ? { problem } : { checkpoint: state.checkpoint ?? servedCheckpoint, origin, size };
  } catch (error) {
    if (!(error instanceof IstoError)) throw error;
    return { problem: problems.find(Boolean) ?? `Upstream's log can't be read. ${error.message}` };
  }
}

/** Verifies that `checkpoint` is a prefix of the stored tree, or else extends the stored tree to it. */
async function verifyCheckpoint(
  context: LogAuditContext,
  state: UpstreamLogState,
  checkpoint: SignedCheckpoint,
): Promise<{ state: UpstreamLogState; problem?: string; isRejected?: true }> {
  const { store, logClient, now } = context;
  const [note, storedSize] = [parseCheckpointNote(checkpoint.note), getStoredTreeSize(state)];
  if (note.size <= storedSize) {
    if (await isStoredPrefix(store.db, state, note)) return { state };
    return { state, problem: await recordFork(context, state, checkpoint), isRejected: true };
  }

  const replay = await replayLeaves(
    { db: store.db, fetchTile: logClient.createTileReader(checkpoint.logKey), now: now() },
    storedSize,
    note.size,
  );
  if (!areHashesEqual(replay.rootHash, note.rootHash)) {
    return { state, problem: await recordInvalidExtension(context, state, checkpoint), isRejected: true };
  }
  const extendedState = { ...state, checkpoint };
  await withWriteLock(store, async (transaction) => {
    await saveUpstreamLogRows(transaction, replay);
    await storedUpstreamLog.write(transaction, extendedState);
  });
  const [snapshot] = replay.mismatchedSnapshots;
  if (!snapshot) return { state: extendedState };
  const problem = await recordLogFinding(context, `${note.origin} ${snapshot.leaf_index}`, {
    kind: "digest-mismatch",
    description: `The snapshot at leaf ${snapshot.leaf_index} of upstream's log does not match the leaves before it.`,
    checkpoints: [],
    loggedLeaf: await proveStoredLeaf(store.db, checkpoint, snapshot),
  });
  return { state: extendedState, problem };
}

/** The new leaves do not give the signed root hash: either earlier leaves were rewritten, or these are false. */
async function recordInvalidExtension(context: LogAuditContext, state: UpstreamLogState, checkpoint: SignedCheckpoint) {
  const { checkpoints, forkProof } = await tryProveFork(context, state, checkpoint);
  if (forkProof) return saveFork(context, checkpoints, forkProof);
  const { size, body } = parseCheckpointNote(checkpoint.note);
  const description = `The leaves that upstream serves do not match its checkpoint of size ${size}.`;
  return recordLogFinding(context, body, { kind: "invalid-leaves", description, checkpoints });
}

async function recordFork(context: LogAuditContext, state: UpstreamLogState, checkpoint: SignedCheckpoint) {
  const { checkpoints, forkProof } = await tryProveFork(context, state, checkpoint);
  return saveFork(context, checkpoints, forkProof);
}

function saveFork(context: LogAuditContext, checkpoints: SignedCheckpoint[], forkProof?: ForkProof): Promise<string> {
  const notes = checkpoints.map(({ note }) => parseCheckpointNote(note));
  const sizes = notes.map(({ size }) => size).join(" and ");
  const description = forkProof
    ? `Upstream's log has forked: its checkpoints of sizes ${sizes} have different histories.`
    : `Upstream's log may have forked: it signed a checkpoint of size ${notes.at(-1)?.size} whose tree it does not serve.`;
  const identity = notes.map(({ body }) => body).join("");
  return recordLogFinding(context, identity, { kind: "fork", description, checkpoints, forkProof });
}

/** Compares `checkpoint` with the stored one. The proof needs the larger tree's tiles, which upstream may withhold. */
async function tryProveFork(
  { store, logClient }: LogAuditContext,
  { checkpoint: stored }: UpstreamLogState,
  checkpoint: SignedCheckpoint,
): Promise<{ checkpoints: SignedCheckpoint[]; forkProof?: ForkProof }> {
  if (!stored) return { checkpoints: [checkpoint] };
  const [storedNote, note] = [parseCheckpointNote(stored.note), parseCheckpointNote(checkpoint.note)];
  if (note.size <= storedNote.size) {
    const forkProof = await proveFork(note, storedNote, createStoredTileReader(store.db));
    return { checkpoints: [checkpoint, stored], forkProof };
  }
  const forkProof = await proveFork(storedNote, note, logClient.createTileReader(checkpoint.logKey)).catch((error) =>
    error instanceof IstoError ? undefined : Promise.reject(error),
  );
  return { checkpoints: [stored, checkpoint], forkProof };
}
