import { InvalidRecordError, ignoreInvalidRecord } from "../storage/records.ts";
import type { Wish } from "../wish/wish.ts";
import { getCaseSensitiveDigest, getWishDigest } from "./deduplication.ts";
import { formatRecordId, type IntentTables, parseRecordId } from "./intent-tables.ts";
import { mapRecords } from "./map-records.ts";
import type { HistoryEntry, IntentRecord } from "./record.ts";
import { ANY_HOLDER, hasWindowElapsed, isPostdated } from "./state-machine.ts";

// The attempts of a wish have consecutive sequence numbers, and a deleted one leaves a tombstone. So reading ids from 1
// to the first unused one finds all of them, at a cost that does not depend on the number of other wishes.

export interface AttemptHistoryDependencies {
  tables: IntentTables;
  /** Like `tables.records.get`, including records whose write is pending. */
  getRecord(id: string): Promise<IntentRecord | undefined>;
  clock(): number;
}

export type AttemptHistory = ReturnType<typeof openAttemptHistory>;

export function openAttemptHistory({ tables, getRecord, clock }: AttemptHistoryDependencies) {
  const { records, tombstones, aliases } = tables;
  const getCurrentTime = (): string => new Date(clock()).toISOString();

  async function readEntry(id: string): Promise<HistoryEntry | undefined> {
    let isCorrupt = false;
    const recordCorruption = (error: unknown): undefined => {
      if (!(error instanceof InvalidRecordError)) throw error;
      isCorrupt = true;
    };
    // A deletion writes the tombstone before it removes the record, so this order sees at least one of them.
    const record = await getRecord(id).catch(recordCorruption);
    if (record) return record;
    const tombstone = await tombstones.get(id).catch(recordCorruption);
    if (tombstone) return { ...tombstone, state: "deleted" };
    if (!isCorrupt) return undefined;
    return restartWindow({ id, createdAt: getCurrentTime(), deduplicationKeys: [ANY_HOLDER], state: "deleted" });
  }

  /** For an entry whose age is not known: its deduplication window starts now. */
  async function restartWindow(entry: HistoryEntry): Promise<HistoryEntry> {
    const updated = { ...entry, createdAt: getCurrentTime() };
    await (updated.state === "deleted" ? tombstones.put(updated) : records.put(updated.id, updated));
    return updated;
  }

  async function readSequence(wishDigest: string): Promise<HistoryEntry[]> {
    const history: HistoryEntry[] = [];
    for (;;) {
      const entry = await readEntry(formatRecordId(wishDigest, history.length + 1));
      if (!entry) return history;
      history.push(isPostdated(entry, clock()) ? await restartWindow(entry) : entry);
    }
  }

  /** The attempts under `otherDigest` and under the aliases of `wishDigest` precede those under `wishDigest`. */
  async function readWithAliases(wishDigest: string, otherDigest = wishDigest): Promise<HistoryEntry[]> {
    const { digests = [] } = (await aliases.get(wishDigest).catch(ignoreInvalidRecord)) ?? {};
    const isUnlisted = otherDigest !== wishDigest && !digests.includes(otherDigest);
    const history: HistoryEntry[] = [];
    for (const digest of [...(isUnlisted ? [otherDigest] : []), ...digests, wishDigest]) {
      history.push(...(await readSequence(digest)));
    }
    return history;
  }

  /** 0.1.0 derived an id from the wish's exact letter case. `newestFirst` are all of the person's records. */
  async function addAliases(newestFirst: IntentRecord[]): Promise<void> {
    const digestsByWish = new Map<string, string[]>();
    for (const { id, wish } of newestFirst) {
      const [wishDigest, storedDigest] = [getWishDigest(wish), parseRecordId(id).wishDigest];
      const digests = digestsByWish.get(wishDigest) ?? [];
      if (storedDigest === wishDigest || digests.includes(storedDigest)) continue;
      digestsByWish.set(wishDigest, [storedDigest, ...digests]);
    }
    await mapRecords(digestsByWish, ([wishDigest, digests]) => aliases.put(wishDigest, { wishDigest, digests }));
  }

  /** 0.1.0 deleted records without a tombstone. Fills the unused sequence numbers below each of `ids`. */
  async function fillGaps(ids: string[]): Promise<void> {
    const usedIds = new Set(ids);
    for (const { wishDigest, sequence } of ids.map(parseRecordId)) {
      for (let previous = sequence - 1; previous > 0; previous--) {
        const id = formatRecordId(wishDigest, previous);
        if (usedIds.has(id)) break;
        if (!(await readEntry(id))) await tombstones.put({ id, createdAt: getCurrentTime(), deduplicationKeys: [] });
      }
    }
  }

  /** Deletes the expired tombstones at the end of each history. One in the middle would leave a gap. */
  async function sweepTombstones(): Promise<void> {
    const expiredTombstones = (await tombstones.list())
      .filter((tombstone) => hasWindowElapsed(tombstone, clock()))
      .map((tombstone) => ({ tombstone, ...parseRecordId(tombstone.id) }))
      .sort((a, b) => b.sequence - a.sequence);
    for (const { tombstone, wishDigest, sequence } of expiredTombstones) {
      const nextId = formatRecordId(wishDigest, sequence + 1);
      if ((await records.has(tombstone.id)) || (await readEntry(nextId))) continue;
      await tombstones.delete(tombstone.id);
      // A concurrent send may have taken nextId since the check.
      if (await readEntry(nextId)) await tombstones.put(tombstone);
    }
  }

  async function sweepAliases(): Promise<void> {
    for (const { wishDigest, digests } of (await aliases.listValid()).values) {
      const firstEntries = await Promise.all(digests.map((digest) => readEntry(formatRecordId(digest, 1))));
      if (!firstEntries.some(Boolean)) await aliases.delete(wishDigest);
    }
  }

  return {
    /** A tombstone of 0.1.0 has no text from which to derive an alias, so only the same letter case finds it. */
    read: (wish: Wish) => readWithAliases(getWishDigest(wish), getCaseSensitiveDigest(wish)),
    readByDigest: (wishDigest: string) => readWithAliases(wishDigest),
    addAliases,
    fillGaps,
    sweep: () => sweepTombstones().then(sweepAliases),
  };
}
