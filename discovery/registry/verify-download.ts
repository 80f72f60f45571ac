import type { Entry } from "../../schemas/json/generated/registry.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { decodeText } from "../../schemas/rules/json.ts";
import type { ListState } from "../log/list-digest.ts";
import { computeListDigestInBatches, hashEntry } from "../log/native-list-digest.ts";
import type { LogPolicy } from "./source.ts";
import { assertLoggedDigest, verifyListProof, type WitnessedClaims } from "./verify-witnessed.ts";

// The Node.js side of proof verification. It is loaded only for a pin with witnesses.

export interface LogVerifier {
  hashEntry(entry: Entry): string;
  /** Rejects unless the registry's log describes `entries`. Each `objectHash` is a result of `hashEntry`. */
  verifyEntries(entries: readonly { id: string; objectHash: string }[]): Promise<void>;
}

/** Also rejects a checkpoint that is smaller than one seen before, even if its cosignatures are still fresh. */
export async function verifyLatestProof(
  proof: Uint8Array,
  pin: { keys: string[]; log: LogPolicy },
  { now, getMinSequence }: { now: number; getMinSequence?: (key: string) => Promise<number> },
): ReturnType<typeof verifyListProof> {
  const claims = await verifyListProof(decodeText(proof), pin, now);
  const { logId, treeSize } = claims.witnessed;
  const minTreeSize = (await getMinSequence?.(logId)) ?? 0;
  if (treeSize >= minTreeSize) return claims;
  const message = `Possible rollback: expected a log of ${minTreeSize} leaves or more, received ${treeSize}.`;
  throw new IstoError("unavailable", message);
}

export function createLogVerifier(witnessed: WitnessedClaims): LogVerifier {
  return {
    hashEntry,
    async verifyEntries(entries) {
      const state: ListState = new Map();
      for (const { id, objectHash } of entries) state.set(id, objectHash);
      assertLoggedDigest(await computeListDigestInBatches(state), witnessed);
    },
  };
}
