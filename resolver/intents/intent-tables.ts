import { isObject } from "../../schemas/rules/shape.ts";
import { hasProcessExited } from "../storage/process-identity.ts";
import { ignoreInvalidRecord, openRecords } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";
import type { PollState } from "./poll-state.ts";
import type { IntentRecord, Tombstone } from "./record.ts";
import { expireAbandonedSend } from "./state-machine.ts";

const RECORD_ID = /^([0-9a-f]{24})-([1-9]\d{0,5})$/;
const STATES: unknown[] = ["sending", "published", "failed", "unknown"];

/** The stored form of a `Tombstone`. */
interface StoredTombstone {
  id: string;
  createdAt: string;
  marks: string[];
}

export interface RequestIndexEntry {
  requestId: string;
  wishDigest: string;
  createdAt: string;
}

/** The case-sensitive digests under which 0.1.0 stored the attempts of a wish, least recently used first. */
interface DigestAliases {
  wishDigest: string;
  digests: string[];
}

export type IntentTables = ReturnType<typeof openIntentTables>;

/** The stored formats of one person's intents. */
export function openIntentTables(store: Store, clock: () => number) {
  const wishes = openRecords<IntentRecord>(store, { name: "wishes", version: 1, isValid: isIntentRecord });
  const traces = openRecords<StoredTombstone>(store, { name: "traces", version: 1, isValid: isStoredTombstone });
  const requests = openRecords<RequestIndexEntry>(store, { name: "requests", version: 1, isValid: isObject });
  const aliases = openRecords<DigestAliases>(store, { name: "aliases", version: 1, isValid: isDigestAliases });
  const toCurrentRecord = (stored: IntentRecord): IntentRecord => {
    const hasOwnerExited = stored.state === "sending" && stored.owner !== undefined && hasProcessExited(stored.owner);
    return expireAbandonedSend(addMissingFields(stored), clock(), hasOwnerExited);
  };

  return {
    records: {
      ...wishes,
      get: (id: string) => wishes.get(id).then((stored) => stored && toCurrentRecord(stored)),
      async listValid() {
        const { values, invalid } = await wishes.listValid();
        return { values: values.map(toCurrentRecord), invalid };
      },
      /** A corrupt record exists too. */
      has: async (id: string) => (await store.get("wishes", id)) !== undefined,
    },
    tombstones: {
      get: (id: string) => traces.get(id).then((stored) => stored && toTombstone(stored)),
      put: ({ id, createdAt, deduplicationKeys }: Tombstone) =>
        traces.put(id, { id, createdAt, marks: deduplicationKeys }),
      has: async (id: string) => (await traces.get(id).catch(ignoreInvalidRecord)) !== undefined,
      delete: traces.delete,
      list: async () => (await traces.listValid()).values.map(toTombstone),
    },
    /** Maps an `intentCode` to a record id. */
    codes: openRecords<string>(store, { name: "codes", version: 1, isValid: isRecordId }),
    cursors: openRecords<PollState>(store, { name: "cursors", version: 1, isValid: isPollState }),
    requests,
    aliases,

    /** Deletes what remains once the records are purged. Only `store.clear` can reach corrupt records. */
    async clear(): Promise<void> {
      for (const { id } of (await traces.listValid()).values) await traces.delete(id);
      for (const { requestId } of (await requests.listValid()).values) await requests.delete(requestId);
      for (const { wishDigest } of (await aliases.listValid()).values) await aliases.delete(wishDigest);
      for (const name of ["wishes", "traces", "codes", "cursors", "requests", "aliases"]) await store.clear?.(name);
    },
  };
}

export function formatRecordId(wishDigest: string, sequence: number): string {
  return `${wishDigest}-${sequence}`;
}

export function parseRecordId(id: string): { wishDigest: string; sequence: number } {
  const [, wishDigest = "", sequence] = RECORD_ID.exec(id) ?? [];
  return { wishDigest, sequence: Number(sequence) };
}

/** Records written by 0.1.0 have neither `statusCheckedAt` nor `sent`. */
function addMissingFields(stored: IntentRecord): IntentRecord {
  if (stored.state === "published") return { ...stored, statusCheckedAt: stored.statusCheckedAt ?? stored.createdAt };
  if (stored.state === "failed") return { ...stored, sent: stored.sent ?? stored.code === "holder-refused" };
  return stored;
}

function toTombstone({ id, createdAt, marks }: StoredTombstone): Tombstone {
  return { id, createdAt, deduplicationKeys: marks };
}

function isRecordId(value: unknown): boolean {
  return typeof value === "string" && RECORD_ID.test(value);
}

function hasIdAndTime(value: unknown): value is Record<string, unknown> {
  return isObject(value) && isRecordId(value.id) && !Number.isNaN(Date.parse(String(value.createdAt)));
}

function isIntentRecord(value: unknown): boolean {
  if (!hasIdAndTime(value) || !STATES.includes(value.state)) return false;
  return Array.isArray(value.requestIds) && [value.holder, value.query].every(isObject) && isWish(value.wish);
}

function isWish(value: unknown): boolean {
  return isObject(value) && typeof value.statement === "string" && typeof (value.niceToHave ?? "") === "string";
}

function isDigestAliases(value: unknown): boolean {
  return isObject(value) && typeof value.wishDigest === "string" && Array.isArray(value.digests);
}

function isPollState(value: unknown): boolean {
  return isObject(value) && Array.isArray(value.digests) && Array.isArray(value.matches ?? []);
}

function isStoredTombstone(value: unknown): boolean {
  return hasIdAndTime(value) && Array.isArray(value.marks);
}
