import { InvalidRecordError, ignoreInvalidRecord } from "../storage/records.ts";
import { openAttemptHistory } from "./attempt-history.ts";
import { openCodeIndex } from "./code-index.ts";
import type { IntentTables } from "./intent-tables.ts";
import type { PersonWrites } from "./pending-writes.ts";
import { INITIAL_POLL_STATE, type PollState } from "./poll-state.ts";
import { type IntentRecord, isOpen } from "./record.ts";
import { createTombstone } from "./state-machine.ts";

export interface IntentRepositoryDependencies {
  tables: IntentTables;
  pendingWrites: PersonWrites;
  reportInvalidRecord(error: InvalidRecordError): void;
  clock(): number;
}

/** One person's intent records. Processes share them through the store, without a lock. */
export function openIntentRepository({
  tables,
  pendingWrites,
  reportInvalidRecord,
  clock,
}: IntentRepositoryDependencies) {
  const { records, tombstones, cursors } = tables;
  const history = openAttemptHistory({ tables, getRecord, clock });
  const codeIndex = openCodeIndex({ codes: tables.codes, getRecord, listRecords: list });

  async function getRecord(id: string): Promise<IntentRecord | undefined> {
    try {
      return pendingWrites.get(id) ?? (await records.get(id));
    } catch (error) {
      if (error instanceof InvalidRecordError) reportInvalidRecord(error);
      throw error;
    }
  }

  /** Newest first, without corrupt records. */
  async function list(onInvalidRecord = reportInvalidRecord): Promise<IntentRecord[]> {
    const pendingRecords = pendingWrites.list();
    const { values, invalid } = await records.listValid();
    for (const error of invalid) onInvalidRecord(error);
    const recordsById = new Map([...values, ...pendingRecords].map((record) => [record.id, record]));
    return [...recordsById.values()].sort((a, b) => b.createdAt.localeCompare(a.createdAt));
  }

  async function deleteWithDependents(record: IntentRecord): Promise<void> {
    await records.delete(record.id);
    if (record.state !== "published") return;
    await codeIndex.removeEntry(record);
    await cursors.delete(record.id);
  }

  /** Overwrites a record, unless it is deleted before or during the write. */
  async function writeRecord(record: IntentRecord): Promise<void> {
    if (!(await records.has(record.id))) return deleteWithDependents(record);
    await records.put(record.id, record);
    if (record.state === "published") await codeIndex.addEntry(record);
    if (await tombstones.has(record.id)) await deleteWithDependents(record);
  }

  const saveUnderLock = (record: IntentRecord) => pendingWrites.save(record, () => writeRecord(record));

  const getPollState = async (id: string) => (await cursors.get(id).catch(ignoreInvalidRecord)) ?? INITIAL_POLL_STATE;

  return {
    list,
    listOpen: async () => (await list()).filter((record) => record.state === "published").filter(isOpen),
    history,
    get: (id: string) => getRecord(id).catch(ignoreInvalidRecord),
    findByCode: codeIndex.findRecord,
    reserveCode: codeIndex.reserveCode,
    create: (record: IntentRecord) => records.create(record.id, record),

    /** Never rejects. Resolves to the store's error message while the write is being retried. */
    save: (record: IntentRecord) => pendingWrites.withLock(record.id, () => saveUnderLock(record)),

    /** Saves the result of `transition`, unless the record is deleted or `transition` returns it unchanged. */
    update: (id: string, transition: (record: IntentRecord) => IntentRecord): Promise<void> =>
      pendingWrites.withLock(id, async () => {
        const record = await getRecord(id);
        const updated = record && transition(record);
        if (updated && updated !== record) await saveUnderLock(updated);
      }),

    getPollState,
    /** Saves the state that `transition` returns, if any, unless the record is deleted. */
    updatePollState: (id: string, transition: (state: PollState) => PollState | undefined): Promise<void> =>
      pendingWrites.withLock(id, async () => {
        const state = transition(await getPollState(id));
        if (!state || !(await records.has(id))) return;
        await cursors.put(id, state);
        // Another process may have deleted the record during the write.
        if (!(await records.has(id))) await cursors.delete(id);
      }),

    /** Replaces a record with its tombstone, and resolves to whether it existed. */
    delete: (id: string, { wasSent = true } = {}): Promise<boolean> =>
      pendingWrites.withLock(id, async () => {
        const record = await getRecord(id);
        if (!record) return false;
        await tombstones.put({ ...createTombstone(record, clock()), ...(!wasSent && { deduplicationKeys: [] }) });
        pendingWrites.discard(id);
        await deleteWithDependents(record);
        return true;
      }),

    /** Deletes a record without a tombstone, so it needs no free space. */
    purge: (record: IntentRecord): Promise<void> =>
      pendingWrites.withLock(record.id, async () => {
        pendingWrites.discard(record.id);
        await deleteWithDependents(record);
      }),
  };
}
