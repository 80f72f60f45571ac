import { createHash } from "node:crypto";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import { toClaim } from "../../domain/claims.ts";

export interface EntriesSummary {
  /** Independent of entry order and check times. Peers of other versions compare it, so its input must not change. */
  digest: string;
  /** For a list without `generatedAt`, the check times are the only sign that it is maintained. */
  lastCheckAt: number | undefined;
}

export async function summarizeEntries(entries: readonly Entry[]): Promise<EntriesSummary> {
  const hash = createHash("sha256");
  let lastCheckAt = 0;
  for await (const batch of iterateInBatches(entries.toSorted((a, b) => (a.id < b.id ? -1 : 1)))) {
    for (const entry of batch) {
      const claim = toClaim(entry);
      const servers = claim.servers.map(({ declared, active }) => ({ declared, active }));
      hash.update(JSON.stringify([entry.id, { operator: claim.operator, servers }]));
      lastCheckAt = Math.max(lastCheckAt, Date.parse(entry.servers[0]?.observed.checkedAt ?? "") || 0);
    }
  }
  return { digest: hash.digest("hex"), lastCheckAt: lastCheckAt || undefined };
}
