import type { SignedCheckpoint } from "../../../discovery/evidence/evidence-schema.ts";
import {
  type CheckpointNote,
  cosignCheckpoint,
  isSignedByLog,
  parseCheckpointNote,
} from "../../../discovery/log/checkpoint.ts";
import { parseAddCheckpointRequest } from "../../../discovery/log/proof-formats.ts";
import { formatVerifierKey, parseVerifierKey, type Signer } from "../../../discovery/log/verifier-key.ts";
import type { Db, Store } from "../../db/types.ts";
import {
  findCosignedCheckpoint,
  saveCosignedCheckpoint,
  saveRefusedCheckpoint,
} from "../../db/witness/checkpoint-repository.ts";
import {
  findSupersedingSnapshot,
  storedUpstreamLog,
  type UpstreamLogState,
} from "../../db/witness/upstream-log-repository.ts";
import { withWriteLock } from "../../db/write-lock.ts";
import { checkConsistency, REPLAY_TOLERANCE_MS } from "../../domain/witness-rules.ts";
import { getStoredTreeSize, isStoredPrefix } from "./stored-tree.ts";

export type AddCheckpointResult =
  | { status: 200; cosignature: string }
  | { status: 409; cosignedSize: number }
  | { status: 400 | 403 | 404 | 422; message: string };

/** A witness of upstream's log, as defined in c2sp.org/tlog-witness. */
export interface Witness {
  verifierKey: string;
  /** Throws an `input` error if `requestBody` is malformed. */
  addCheckpoint(requestBody: string): Promise<AddCheckpointResult>;
}

export interface WitnessDependencies {
  store: Store;
  upstreamUrl: string;
  signer: Signer;
  /** Called when the witness has stored a checkpoint that no sync has audited. */
  requestSync(): void;
  now(): number;
}

const ERROR_MESSAGES = {
  400: "The old size exceeds the checkpoint's size.",
  403: "The checkpoint has no valid signature by the key of this mirror's upstream.",
  404: "This witness does not know the checkpoint's origin. It cosigns only the log of its upstream.",
  422: "The checkpoint is not proven to be consistent with those that this witness has verified.",
};

export function createWitness({ store, upstreamUrl, signer, requestSync, now }: WitnessDependencies): Witness {
  const createRefusal = (status: keyof typeof ERROR_MESSAGES) => ({ status, message: ERROR_MESSAGES[status] });

  /**
   * A log could keep an old list acceptable to resolvers by submitting only its old checkpoint. The witness therefore
   * moves to the checkpoint that this mirror has read itself, as if another client had submitted that one.
   */
  async function loadCosignedNote(db: Db, state: UpstreamLogState, submittedNote: CheckpointNote) {
    const stored = await findCosignedCheckpoint(db, submittedNote.origin);
    const cosigned = stored && parseCheckpointNote(stored.note);
    const replacement = await findSupersedingSnapshot(db, submittedNote.size);
    const isReplay = replacement && now() - replacement.seen_at > REPLAY_TOLERANCE_MS;
    if (!isReplay || !state.checkpoint || (cosigned && !(await isStoredPrefix(db, state, cosigned)))) return cosigned;
    await saveCosignedCheckpoint(db, submittedNote.origin, state.checkpoint);
    return parseCheckpointNote(state.checkpoint.note);
  }

  async function addCheckpoint(requestBody: string): Promise<AddCheckpointResult> {
    const request = parseAddCheckpointRequest(requestBody);
    const note = parseCheckpointNote(request.checkpoint);
    // Requests are anonymous, so only a valid signature lets one take the write lock.
    const trustedLog = await storedUpstreamLog.read(store.db);
    const logKey = trustedLog?.upstreamUrl === upstreamUrl ? parseVerifierKey(trustedLog.logKey) : undefined;
    if (logKey?.name !== note.origin) return createRefusal(404);
    if (!(await isSignedByLog(note, logKey))) return createRefusal(403);
    const checkpoint: SignedCheckpoint = { logKey: formatVerifierKey(logKey), note: request.checkpoint };

    // The comparison and the write are one transaction, or two requests could roll the cosigned size back.
    const { status, cosignedSize, isNew } = await withWriteLock(store, async (transaction) => {
      const state = await storedUpstreamLog.read(transaction);
      if (state?.logKey !== checkpoint.logKey) return { status: 403 as const, cosignedSize: 0, isNew: false };
      const cosigned = await loadCosignedNote(transaction, state, note);
      const cosignedSize = cosigned?.size ?? 0;
      const isKnown = await isStoredPrefix(transaction, state, note);
      // The mirror may have read further than it has cosigned, and a fork of that history is refused too.
      const isForked = state.isCosigningSuspended || (!isKnown && note.size <= getStoredTreeSize(state));
      const protocolStatus = checkConsistency(request, note, cosigned);
      const status = protocolStatus === 200 && isForked ? 422 : protocolStatus;
      if (status === 200) {
        if (note.body !== cosigned?.body) await saveCosignedCheckpoint(transaction, note.origin, checkpoint);
        return { status, cosignedSize, isNew: note.size > cosignedSize };
      }
      const isNew = !isKnown && (await saveRefusedCheckpoint(transaction, note.body, checkpoint));
      return { status, cosignedSize, isNew };
    });
    if (isNew) requestSync();
    if (status === 200) return { status, cosignature: await cosignCheckpoint(note, signer, now()) };
    return status === 409 ? { status, cosignedSize } : createRefusal(status);
  }

  return { verifierKey: formatVerifierKey(signer.key), addCheckpoint };
}
