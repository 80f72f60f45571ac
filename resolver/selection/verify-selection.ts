import type { Query } from "../../discovery/registry/query.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import type { HolderVerifier } from "./holder-verifier.ts";
import type { ChosenResolution, FinishOptions, Resolution } from "./types.ts";

/** Verifies the holders concurrently. Resolves to the first failure only if none of them passes. */
export async function verifySelection(
  verifier: HolderVerifier,
  selectedHolders: Holder[],
  how: ChosenResolution["how"],
  query: Query,
  { verify = true, signal }: FinishOptions,
): Promise<Resolution> {
  const results = await Promise.all(
    selectedHolders.map(async (holder) => ({
      holder,
      failure: verify ? await verifier.findFailure(holder, query, signal) : undefined,
    })),
  );
  const holders = results.flatMap(({ holder, failure }) => (failure ? [] : [holder]));
  const [holder] = holders;
  if (!holder) return results[0]?.failure ?? { outcome: "refused", message: "No holder was selected." };
  const unverified = results.flatMap(({ holder, failure }) => (failure ? [{ holder, message: failure.message }] : []));
  return { outcome: "chosen", holder, holders, how, ...(unverified.length > 0 && { unverified }) };
}
