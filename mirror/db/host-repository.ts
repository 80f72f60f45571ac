import pLimit from "p-limit";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import { coalesce } from "../../util/coalesce.ts";
import { computeCapacityUsage, isWithinLimits } from "../domain/capacity.ts";
import { hasSignificantChange } from "../domain/change-detection.ts";
import type { HostRecord } from "../domain/host-record.ts";
import type { Revisions } from "../domain/snapshot-head.ts";
import { createBatchWriter } from "./batch-writer.ts";
import { createHostIndex, type HostIndex } from "./host-index.ts";
import {
  type HostChanges,
  loadHostChanges,
  loadRevisions,
  MAX_BATCH_SIZE,
  saveHostChanges,
  TOMBSTONE_RETENTION_MS,
} from "./host-table.ts";
import type { Db, Store } from "./types.ts";
import { withWriteLock } from "./write-lock.ts";

/** Each commit waits for the disk, so check results are collected for `delayMs` between commits. */
const BATCH_OPTIONS = { maxBatchSize: MAX_BATCH_SIZE, delayMs: 50 };

/** Returns the new record, the same record for no change, or undefined to delete the host. */
export type HostUpdater = (
  record: HostRecord | undefined,
  context: { transaction: Db; hasCapacityFor(entry: Entry): boolean },
) => HostRecord | undefined | Promise<HostRecord | undefined>;

type ChangeListener = (before: HostRecord | undefined, after: HostRecord | undefined) => void;

/** The host records. Reads come from memory, and writes go through the store. */
export interface HostRepository extends Pick<HostIndex, "get" | "list"> {
  getRevisions(): Revisions;
  /** Resolves to the new record once it is durable. Concurrent updates share one transaction. */
  update(host: string, updater: HostUpdater): Promise<HostRecord | undefined>;
  /** Calls `listener` for each record that this instance has changed. */
  onChange(listener: ChangeListener): void;
  /** Loads other instances' writes. */
  loadChanges(): Promise<void>;
}

interface HostUpdate {
  host: string;
  updater: HostUpdater;
}

export async function loadHostRepository(store: Store, now: () => number): Promise<HostRepository> {
  const runSerially = pLimit(1);
  const listeners: ChangeListener[] = [];
  let index = createHostIndex();
  let revisions: Revisions = { latest: 0, significant: 0 };
  let replicatedAt = now();

  async function replicateChanges(db: Db): Promise<void> {
    const stored = await loadRevisions(db);
    // A restored database has earlier revisions, and expired tombstones are pruned. Both require a full reload.
    const needsReload = stored.latest < revisions.latest || now() - replicatedAt > TOMBSTONE_RETENTION_MS;
    if (needsReload || stored.latest > revisions.latest) {
      const changes = await loadHostChanges(db, needsReload ? 0 : revisions.latest);
      if (needsReload) index = createHostIndex();
      for (const [host, record] of changes) index.set(host, record);
    }
    revisions = stored;
    replicatedAt = now();
  }

  async function commitUpdates(updates: HostUpdate[]): Promise<(HostRecord | undefined)[]> {
    const { changes, results, nextRevisions } = await withWriteLock(store, async (transaction) => {
      if (store.isShared) await replicateChanges(transaction);
      const { changes, results, isSignificant } = await runUpdaters(index, updates, transaction);
      if (changes.size === 0) return { changes, results, nextRevisions: revisions };
      const latest = revisions.latest + 1;
      const nextRevisions = { latest, significant: isSignificant ? latest : revisions.significant };
      await saveHostChanges(transaction, changes, nextRevisions, now());
      return { changes, results, nextRevisions };
    });
    revisions = nextRevisions;
    for (const [host, record] of changes) {
      const previous = index.get(host);
      index.set(host, record);
      for (const listener of listeners) listener(previous, record);
    }
    return results;
  }

  const queueUpdate = createBatchWriter(BATCH_OPTIONS, (updates: HostUpdate[]) => runSerially(commitUpdates, updates));
  await replicateChanges(store.db);
  return {
    get: (host) => index.get(host),
    list: () => index.list(),
    getRevisions: () => revisions,
    update: (host, updater) => queueUpdate({ host, updater }),
    onChange: (listener) => void listeners.push(listener),
    loadChanges: store.isShared ? coalesce(() => runSerially(replicateChanges, store.db)) : async () => {},
  };
}

/** Each updater sees the results of the earlier ones. `index` is not modified. */
async function runUpdaters(index: HostIndex, updates: HostUpdate[], transaction: Db) {
  const changes: HostChanges = new Map();
  const results: (HostRecord | undefined)[] = [];
  let usage = index.getCapacityUsage();
  let isSignificant = false;
  for (const { host, updater } of updates) {
    const before = changes.has(host) ? changes.get(host) : index.get(host);
    const hasCapacityFor = (entry: Entry): boolean => isWithinLimits(computeCapacityUsage(usage, before?.entry, entry));
    const after = await updater(before, { transaction, hasCapacityFor });
    results.push(after);
    if (after === before) continue;
    changes.set(host, after);
    usage = computeCapacityUsage(usage, before?.entry, after?.entry);
    isSignificant ||= hasSignificantChange(before, after);
  }
  return { changes, results, isSignificant };
}
