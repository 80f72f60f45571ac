import { sha256 } from "@noble/hashes/sha2.js";
import { areHashesEqual, type TreeHead, verifyConsistency } from "../../discovery/log/merkle.ts";
import { MINUTE } from "../../schemas/rules/limits.ts";

/** How long a replaced snapshot may still be in transit or in a cache. After that, presenting it is a replay. */
export const REPLAY_TOLERANCE_MS = 10 * MINUTE;

const EMPTY_TREE: TreeHead = { size: 0, rootHash: sha256(new Uint8Array()) };

/** The checks of c2sp.org/tlog-witness after the signature's, in its order. The result is the HTTP status code. */
export function checkConsistency(
  { oldSize, proof }: { oldSize: number; proof: Uint8Array[] },
  submitted: TreeHead,
  cosigned: TreeHead = EMPTY_TREE,
): 200 | 400 | 409 | 422 {
  if (oldSize > submitted.size) return 400;
  if (oldSize !== cosigned.size) return 409;
  if (oldSize === submitted.size && !areHashesEqual(cosigned.rootHash, submitted.rootHash)) return 409;
  const isConsistent = oldSize === 0 ? proof.length === 0 : verifyConsistency(cosigned, submitted, proof);
  return isConsistent ? 200 : 422;
}

/**
 * Whether serving a list that a later snapshot has replaced is a replay, and not a race with that snapshot.
 * `listTime` and `replacedAt` are on upstream's clock, and the other times are on this mirror's.
 */
export function isReplayedList(times: { listTime: number; replacedAt: number; seenAt: number; requestedAt: number }) {
  const { listTime, replacedAt, seenAt, requestedAt } = times;
  // Upstream's instances may disagree about the time, which matters only if the replacement was concurrent.
  const clockToleranceMs = seenAt < requestedAt ? 0 : MINUTE;
  return listTime > replacedAt + clockToleranceMs || requestedAt - seenAt > REPLAY_TOLERANCE_MS;
}
