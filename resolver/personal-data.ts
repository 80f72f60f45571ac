import type { IntentDatabase } from "./intents/intent-database.ts";
import { type IntentRecord, isOpen } from "./intents/record.ts";
import { listSavedMatches } from "./intents/saved-matches.ts";
import type { EraseOptions, ErasureResult } from "./intents/types.ts";
import type { Store } from "./storage/store.ts";
import type { Discovery, PersonalData } from "./types.ts";

export interface PersonalDataDependencies {
  database: IntentDatabase;
  discovery: Pick<Discovery, "preferences" | "forget">;
  getPersonStore(person: string | undefined): Store | undefined;
  isAnonymousScope(person: string): boolean;
  eraseIntents(options?: EraseOptions): Promise<ErasureResult>;
  deletePrompts(person: string | undefined): Promise<void>;
  sweepPrompts(): Promise<void>;
  clock(): number;
}

export function createPersonalDataService(dependencies: PersonalDataDependencies): PersonalData {
  const { database, discovery, getPersonStore, eraseIntents, deletePrompts, sweepPrompts, clock } = dependencies;
  return {
    async *iteratePeople({ includeClosed = false } = {}) {
      for (const person of await database.listPeople()) {
        if (dependencies.isAnonymousScope(person)) continue;
        const { intents, deferredWishes, sweep } = database.getPersonRecords(person);
        await sweep();
        const records = await (includeClosed ? intents.list() : intents.listOpen());
        if (records.length > 0 || (await deferredWishes.list()).length > 0) yield person;
      }
    },

    async exportData(options) {
      const records = database.getPersonRecords(options?.person);
      return {
        version: 1,
        exportedAt: new Date(clock()).toISOString(),
        intents: await records.intents.list(),
        deferredWishes: await records.deferredWishes.list(),
        matches: await listSavedMatches(records),
        preferences: await discovery.preferences(options),
      };
    },

    async sweepData({ retentionMs = Number.POSITIVE_INFINITY, signal } = {}) {
      let deletedCount = 0;
      await sweepPrompts();
      for (const person of [undefined, ...(await database.listPeople())]) {
        signal?.throwIfAborted();
        const { intents, sweep } = database.getPersonRecords(person);
        await sweep();
        for (const record of await intents.list()) {
          if (getClosedDurationMs(record, clock()) > retentionMs && (await intents.delete(record.id))) deletedCount++;
        }
      }
      return { deletedCount };
    },

    async eraseData(options) {
      const person = options?.person;
      await deletePrompts(person);
      // Unlike `forget`, `clear` also deletes corrupt records.
      await getPersonStore(person)?.clear?.("preferences");
      await discovery.forget({}, options);
      // Last, so that no later failure loses the list of holders that still have a wish.
      return eraseIntents(options);
    },
  };
}

/** Negative infinity while the wish is open or in flight. */
function getClosedDurationMs(record: IntentRecord, now: number): number {
  if (record.state === "sending" || isOpen(record)) return Number.NEGATIVE_INFINITY;
  return now - Date.parse(record.state === "published" ? record.statusCheckedAt : record.createdAt);
}
