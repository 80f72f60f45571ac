import { utf8ToBytes } from "@noble/hashes/utils.js";
import { IstoError } from "../../schemas/rules/errors.ts";
import { HOUR, limits } from "../../schemas/rules/limits.ts";
import { type CheckpointNote, getCosignatureTime, isSignedByLog } from "../log/checkpoint.ts";
import { parseListProof, verifyListInclusion } from "../log/list-proof.ts";
import { getQuorumExpiry } from "../log/quorum-expiry.ts";
import { parseVerifierKey, type VerifierKey } from "../log/verifier-key.ts";
import { assertCurrent, type SignedClaims, verifySignature } from "./pin.ts";
import type { Cosigner } from "./result.ts";
import type { LogPolicy } from "./source.ts";

/** What a verified `registry.tlog-proof` states about the list. Stored as JSON. */
export interface WitnessedClaims {
  /** Identifies the log and its key, and is safe as a file name. */
  logId: string;
  treeSize: number;
  /** The digest that the list's entries must have. */
  digest: string;
  cosigners: Cosigner[];
  /** When fewer cosignatures than the threshold will be fresh, in Unix milliseconds. */
  expiresAt: number;
}

/** Verifies `registry.tlog-proof` against a pin. The caller checks the list against both results. */
export async function verifyListProof(
  text: string,
  { keys, log: policy }: { keys: string[]; log: LogPolicy },
  now: number,
): Promise<{ signed: SignedClaims; witnessed: WitnessedClaims }> {
  const listProof = parseListProof(text);
  const { note, digest } = verifyListInclusion(listProof);
  const logKey = await findSigningLogKey(note, policy);
  const { cosigners, expiresAt } = await verifyCosignatures(note, policy, now);
  const signed = await verifySignature(utf8ToBytes(listProof.jws), keys);
  assertCurrent(signed, 0, now);
  const logId = `${signed.key}-${logKey.id}`;
  return { signed, witnessed: { logId, treeSize: note.size, digest, cosigners, expiresAt } };
}

/** Rejects a list that the registry signed but did not log. */
export function assertLoggedDigest(actualDigest: string, { digest }: WitnessedClaims): void {
  if (actualDigest === digest) return;
  const message = `The list is not in its transparency log: expected digest ${digest}, computed ${actualDigest}.`;
  throw new IstoError("unavailable", message);
}

async function findSigningLogKey(note: CheckpointNote, { keys }: LogPolicy): Promise<VerifierKey> {
  const logKeys = keys.map(parseVerifierKey);
  for (const key of logKeys) if (await isSignedByLog(note, key)) return key;
  const reason = logKeys.some(({ name }) => name === note.origin)
    ? "No pinned log key verifies its checkpoint"
    : "Its log has a different origin than the pinned one, as after a restore: ask its operator for the new pin";
  throw new IstoError("unavailable", `${reason}.`);
}

/** Stops a fork, which no honest witness cosigns, and the replay of a checkpoint that was cosigned long ago. */
async function verifyCosignatures(note: CheckpointNote, { witnesses, threshold }: LogPolicy, now: number) {
  const cosignatures: { name: string; time: number }[] = [];
  for (const key of witnesses.map(parseVerifierKey)) {
    const time = await getCosignatureTime(note, key);
    const isFresh = time !== undefined && now < time + limits.cosignatureTtlMs && time <= now + limits.maxClockSkewMs;
    if (isFresh) cosignatures.push({ name: key.name, time });
  }
  const expiresAt = getQuorumExpiry(cosignatures, threshold);
  if (expiresAt === undefined) {
    const periodText = `in the last ${limits.cosignatureTtlMs / HOUR} hours`;
    const countText = `${cosignatures.length} of the pinned witnesses ${periodText}; the pin requires ${threshold}`;
    throw new IstoError("unavailable", `Its checkpoint was cosigned by ${countText}.`);
  }
  return {
    cosigners: cosignatures.map(({ name, time }) => ({ name, cosignedAt: new Date(time).toISOString() })),
    expiresAt,
  };
}
