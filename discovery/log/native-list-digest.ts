import { createHash, hash } from "node:crypto";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import { iterateInBatches } from "../../util/iterate-in-batches.ts";
import { type ListState, serializeEntry, serializeState } from "./list-digest.ts";

// The digests of list-digest.ts for Node.js, which use its faster SHA-256 and do not block the event loop.

/** The hex SHA-256 of the entry's object. */
export function hashEntry(entry: Entry): string {
  return hash("sha256", serializeEntry(entry));
}

export async function computeListDigestInBatches(state: ListState): Promise<string> {
  const digest = createHash("sha256");
  for await (const hosts of iterateInBatches([...state.keys()].sort(), 5000))
    digest.update(serializeState(state, hosts));
  return digest.digest("hex");
}

export async function computeEntriesDigestInBatches(entries: readonly Entry[]): Promise<string> {
  const state: ListState = new Map();
  for await (const batch of iterateInBatches(entries)) for (const entry of batch) state.set(entry.id, hashEntry(entry));
  return computeListDigestInBatches(state);
}
