import { formatListProof, parseListProof } from "../../discovery/log/list-proof.ts";
import { getQuorumExpiry } from "../../discovery/log/quorum-expiry.ts";
import { limits } from "../../schemas/rules/limits.ts";
import type { LogHead } from "./snapshot-head.ts";

export interface Cosignature {
  /** The witness's verifier key. */
  witness: string;
  /** The signature line, with its newline. */
  line: string;
  time: number;
}

export interface LoggedList {
  log: LogHead;
  /** The SHA-256 of the list file. */
  sha256: string;
}

/** The latest snapshot that enough witnesses have cosigned. Readers with witnesses in their pin get this one. */
export interface CosignedSnapshot extends LoggedList {
  cosignatures: Cosignature[];
  expiresAt: number;
}

export interface WitnessPolicy {
  /** Verifier keys. */
  witnesses: string[];
  threshold: number;
}

/**
 * Combines new cosignatures of `list`'s checkpoint with the stored ones. Returns undefined if `stored` must stay,
 * because it is newer or because there are fewer than `policy.threshold`.
 */
export function mergeCosignatures(
  stored: CosignedSnapshot | undefined,
  { list, cosignatures: newCosignatures }: { list: LoggedList; cosignatures: Cosignature[] },
  policy: WitnessPolicy,
  now: number,
): CosignedSnapshot | undefined {
  if (stored && stored.log.size > list.log.size) return undefined;
  const candidates = [
    ...newCosignatures,
    ...(stored?.log.checkpoint === list.log.checkpoint ? stored.cosignatures : []),
  ]
    .filter(({ time }) => now < time + limits.cosignatureTtlMs)
    .sort((a, b) => b.time - a.time);
  const cosignatures = policy.witnesses.flatMap((key) => candidates.find(({ witness }) => witness === key) ?? []);
  const expiresAt = getQuorumExpiry(cosignatures, policy.threshold);
  if (expiresAt === undefined) return undefined;
  return { log: list.log, sha256: list.sha256, cosignatures, expiresAt };
}

export function formatCosignedCheckpoint({ log, cosignatures }: CosignedSnapshot): string {
  return log.checkpoint + cosignatures.map(({ line }) => line).join("");
}

export function formatCosignedProof(snapshot: CosignedSnapshot): string {
  return formatListProof({ ...parseListProof(snapshot.log.proof), checkpoint: formatCosignedCheckpoint(snapshot) });
}
