import { createScopedStore, openRecords } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";

// The highest sequence seen from each key, from any URL. It is stored outside the cache, so that clearing the cache
// does not allow a rollback. Each sequence is a separate record, so that concurrent processes cannot lower the maximum.

const openSequences = (store: Store, key: string) =>
  openRecords<number>(createScopedStore(store, key), { name: "sequences", version: 1 });

export async function getHighestSequence(store: Store, key: string): Promise<number> {
  return Math.max(0, ...(await openSequences(store, key).list()));
}

export async function saveSequence(store: Store, key: string, sequence: number): Promise<void> {
  const sequences = openSequences(store, key);
  await sequences.put(String(sequence), sequence);
  // The second highest is retained for a reader that listed the collection just before this write.
  const obsoleteSequences = (await sequences.list()).sort((first, second) => second - first).slice(2);
  for (const obsolete of obsoleteSequences) await sequences.delete(String(obsolete));
}
