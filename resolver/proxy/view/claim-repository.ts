import { limits } from "../../../schemas/rules/limits.ts";
import { openRecords } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";

/** Outlasts every prompt and token, with a margin for clock skew between instances. */
const CLAIM_RETENTION_MS = 2 * limits.promptTtlMs;

/** It contains only random ids, and nothing about a person. */
export interface Claim {
  key: string;
  value: string;
  createdAt: number;
}

/** Short-lived, write-once values that all instances share. */
export interface ClaimRepository {
  get(key: string): Promise<Claim | undefined>;
  /** Among all instances, exactly one call for `key` resolves to true. */
  create(key: string, value?: string): Promise<boolean>;
}

export function openClaimRepository(store: Store, clock: () => number): ClaimRepository {
  const claims = openRecords<Claim>(store, { name: "view-claims", version: 1 });
  let sweptAt = Number.NEGATIVE_INFINITY;

  async function deleteExpiredClaims(): Promise<void> {
    sweptAt = clock();
    for (const { key, createdAt } of (await claims.listValid()).values) {
      if (clock() - createdAt > CLAIM_RETENTION_MS) await claims.delete(key);
    }
  }

  return {
    get: claims.get,
    create(key, value = "") {
      // The next sweep repeats a failed one.
      if (clock() - sweptAt > CLAIM_RETENTION_MS) deleteExpiredClaims().catch(() => {});
      return claims.create(key, { key, value, createdAt: clock() });
    },
  };
}
