import { ignoreInvalidRecord, type Records } from "../storage/records.ts";
import type { Attempt, IntentRecord, PublishedRecord } from "./record.ts";

// A code passes through a model and back, so it must be short, printable ASCII.
const SAFE_CODE = /^[!-~]{1,128}$/;
/** Followed by a record id. Such a code needs no index entry. */
export const LOCAL_CODE_PREFIX = "isto-";

const isLocalCode = (code: string): boolean => code.startsWith(LOCAL_CODE_PREFIX);

/** Whether `holderCode` can be the `intentCode`. */
export function isUsableCode(holderCode: string): boolean {
  return SAFE_CODE.test(holderCode) && !isLocalCode(holderCode);
}

export interface CodeIndexDependencies {
  codes: Records<string>;
  getRecord(id: string): Promise<IntentRecord | undefined>;
  listRecords(): Promise<IntentRecord[]>;
}

/** Finds a record by its `intentCode`, and keeps the codes of different holders distinct. */
export function openCodeIndex({ codes, getRecord, listRecords }: CodeIndexDependencies) {
  const getRecordId = async (code: string): Promise<string | undefined> =>
    isLocalCode(code) ? code.slice(LOCAL_CODE_PREFIX.length) : codes.get(code).catch(ignoreInvalidRecord);

  /** The records are the source of truth: a missing, corrupt or outdated index entry causes a scan. */
  async function findRecord(code: string): Promise<PublishedRecord | undefined> {
    const hasCode = (record?: IntentRecord): record is PublishedRecord =>
      record?.state === "published" && record.intentCode === code;
    const id = await getRecordId(code);
    const record = id === undefined ? undefined : await getRecord(id);
    return hasCode(record) ? record : (await listRecords()).find(hasCode);
  }

  /** Returns the `intentCode` for `attempt`. Never rejects, because the caller must get a code even if the store fails. */
  async function reserveCode({ id, holder }: Attempt, holderCode: string): Promise<string> {
    const localCode = `${LOCAL_CODE_PREFIX}${id}`;
    if (!isUsableCode(holderCode)) return localCode;
    const isCreated = await codes.create(holderCode, id).catch(() => undefined);
    if (isCreated || (await getRecordId(holderCode).catch(() => undefined)) === id) return holderCode;
    const existing = await findRecord(holderCode).catch(() => undefined);
    // An entry without a record belongs to a concurrent send, whose holder is not known.
    const isAvailable = existing ? existing.holder.url === holder.url : isCreated === undefined;
    if (!isAvailable) return localCode;
    return codes.put(holderCode, id).then(
      () => holderCode,
      // Without the entry, the code would resolve to the previous record.
      () => (existing ? localCode : holderCode),
    );
  }

  /** Writes the entry of `record` if it is missing. */
  async function addEntry({ id, intentCode }: PublishedRecord): Promise<void> {
    if ((await getRecordId(intentCode)) === undefined) await codes.put(intentCode, id);
  }

  async function removeEntry({ id, intentCode }: PublishedRecord): Promise<void> {
    if (((await getRecordId(intentCode)) ?? id) === id) await codes.delete(intentCode);
  }

  return { findRecord, reserveCode, addEntry, removeEntry };
}
