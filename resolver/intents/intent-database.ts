import { HOUR } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { createScopedStore, type InvalidRecordError, ignoreInvalidRecord, openRecords } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";
import { openConfirmationRepository } from "./confirmation-repository.ts";
import { openDeferredWishRepository } from "./deferred-wish.ts";
import { openIntentRepository } from "./intent-repository.ts";
import { openIntentTables } from "./intent-tables.ts";
import { createPendingWrites } from "./pending-writes.ts";
import { openRequestIndex } from "./request-index.ts";
import { isWithinMaxAge } from "./state-machine.ts";

const SWEEP_INTERVAL_MS = HOUR;

/** Exists for each person who has intent records or deferred wishes. It also marks that their histories have no gaps. */
interface PersonEntry {
  /** Absent for the records that belong to no `person`. */
  person?: string;
  sweptAt?: string;
}

export type IntentDatabase = ReturnType<typeof openIntentDatabase>;
export type PersonRecords = ReturnType<IntentDatabase["getPersonRecords"]>;

/** The generated `person` values of calls that have none. Their codes are unique among all of them. */
interface AnonymousCodeIndex {
  isScope(person: string | undefined): person is string;
  reserveCode(scope: string, holderCode: string): string;
}

/** The intent records of all people in `store`. Does no I/O until a repository is used. */
export function openIntentDatabase(store: Store, clock: () => number, anonymousCodes?: AnonymousCodeIndex) {
  const personIndex = openRecords<PersonEntry>(store, { name: "people", version: 1, isValid: isObject });
  const pendingWrites = createPendingWrites();
  const reportedLocations = new Set<string>();

  function reportInvalidRecord({ location, message }: InvalidRecordError): void {
    if (!reportedLocations.has(location)) process.emitWarning(message);
    reportedLocations.add(location);
  }

  function getPersonRecords(person?: string) {
    const personStore = person === undefined ? store : createScopedStore(store, person);
    const personKey = person ?? "";
    const tables = openIntentTables(personStore, clock);
    const personWrites = pendingWrites.getPersonWrites(person);
    const intents = openIntentRepository({ tables, pendingWrites: personWrites, reportInvalidRecord, clock });
    if (anonymousCodes?.isScope(person)) {
      intents.reserveCode = async (_attempt, holderCode) => anonymousCodes.reserveCode(person, holderCode);
    }
    const requests = openRequestIndex({ requests: tables.requests, history: intents.history, clock });
    const confirmations = openConfirmationRepository(personStore, clock);
    const deferredWishes = openDeferredWishRepository(personStore);

    /** Migrates the records of 0.1.0 on first use. Stores nothing for a person without records, unless `willWrite`. */
    async function migrate({ willWrite = false } = {}): Promise<PersonEntry | undefined> {
      const existing = await personIndex.get(personKey).catch(ignoreInvalidRecord);
      if (existing) return existing;
      const records = await intents.list();
      const ids = [...records, ...(await tables.tombstones.list())].map(({ id }) => id);
      if (ids.length === 0 && !willWrite) return undefined;
      await intents.history.fillGaps(ids);
      await intents.history.addAliases(records);
      await requests.rebuild(records);
      await personIndex.put(personKey, { person });
      return { person };
    }

    async function deleteExpiredDigests(): Promise<void> {
      const entry = await migrate();
      if (!entry || (entry.sweptAt && isWithinMaxAge(entry.sweptAt, SWEEP_INTERVAL_MS, clock()))) return;
      await personIndex.put(personKey, { person, sweptAt: new Date(clock()).toISOString() });
      await intents.history.sweep();
      await requests.sweep(await intents.list(() => {}));
      await confirmations.sweep();
    }

    async function erase(): Promise<void> {
      // First, so that the gaps that an interrupted erasure leaves in a history are migrated again.
      await personIndex.delete(personKey);
      for (const record of await intents.list(() => {})) await intents.purge(record);
      await tables.clear();
      await confirmations.clear();
      await deferredWishes.clear();
    }

    return {
      person,
      intents,
      requests,
      confirmations,
      deferredWishes,
      migrate,
      erase,
      /** Runs at most once per SWEEP_INTERVAL_MS. Never rejects, so that a full or read-only store stays readable. */
      sweep: () => deleteExpiredDigests().catch(() => {}),
    };
  }

  async function listPeople(): Promise<string[]> {
    return (await personIndex.listValid()).values.flatMap(({ person }) => person ?? []);
  }

  return { getPersonRecords, listPeople, close: pendingWrites.close };
}
