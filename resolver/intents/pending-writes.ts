import { setTimeout as sleep } from "node:timers/promises";
import { getErrorMessage } from "../../schemas/rules/errors.ts";
import { SECOND } from "../../schemas/rules/limits.ts";
import type { IntentRecord } from "./record.ts";

const INITIAL_RETRY_DELAY_MS = 100;
const MAX_RETRY_DELAY_MS = 5 * SECOND;
const CLOSE_RETRY_COUNT = 3;

interface PendingWrite {
  person: string | undefined;
  record: IntentRecord;
  write(): Promise<void>;
}

export type PendingWrites = ReturnType<typeof createPendingWrites>;
export type PersonWrites = ReturnType<PendingWrites["getPersonWrites"]>;

/** Keeps the records that the store rejected, so that reads see them, and retries their writes with backoff. */
export function createPendingWrites() {
  const pendingByKey = new Map<string, PendingWrite>();
  const locksByKey = new Map<string, Promise<unknown>>();
  let retryTimer: NodeJS.Timeout | undefined;
  let isClosed = false;

  function withLock<Result>(key: string, operation: () => Promise<Result>): Promise<Result> {
    const result = (locksByKey.get(key) ?? Promise.resolve()).then(operation);
    const lock: Promise<unknown> = Promise.allSettled([result]).then(
      () => locksByKey.get(key) === lock && locksByKey.delete(key),
    );
    locksByKey.set(key, lock);
    return result;
  }

  /** Resolves to the store's error message, or to undefined once the record is saved. */
  async function tryWrite(key: string): Promise<string | undefined> {
    try {
      await pendingByKey.get(key)?.write();
      pendingByKey.delete(key);
      return undefined;
    } catch (error) {
      return getErrorMessage(error);
    }
  }

  async function retryAll(): Promise<void> {
    for (const key of [...pendingByKey.keys()]) await withLock(key, () => tryWrite(key));
  }

  function scheduleRetry(delayMs: number): void {
    if (retryTimer || isClosed || pendingByKey.size === 0) return;
    retryTimer = setTimeout(async () => {
      await retryAll();
      retryTimer = undefined;
      scheduleRetry(Math.min(2 * delayMs, MAX_RETRY_DELAY_MS));
    }, delayMs).unref();
  }

  function getPersonWrites(person: string | undefined) {
    const getKey = (id: string): string => JSON.stringify([person, id]);
    return {
      get: (id: string) => pendingByKey.get(getKey(id))?.record,
      list: () => [...pendingByKey.values()].filter((entry) => entry.person === person).map(({ record }) => record),
      /** Serializes the read-modify-write operations on one record. `save` and `discard` run inside it. */
      withLock: <Result>(id: string, operation: () => Promise<Result>) => withLock(getKey(id), operation),
      /** Never rejects. Resolves to the store's error message if the write is still pending. */
      async save(record: IntentRecord, write: () => Promise<void>): Promise<string | undefined> {
        const key = getKey(record.id);
        pendingByKey.set(key, { person, record, write });
        // The first retry is immediate, because a short-lived process may exit before the timer fires.
        const errorMessage = (await tryWrite(key)) && (await tryWrite(key));
        scheduleRetry(INITIAL_RETRY_DELAY_MS);
        return errorMessage;
      },
      discard: (id: string) => void pendingByKey.delete(getKey(id)),
    };
  }

  async function close(): Promise<void> {
    isClosed = true;
    clearTimeout(retryTimer);
    for (let count = 0; count < CLOSE_RETRY_COUNT && pendingByKey.size > 0; count++) {
      await sleep(count * INITIAL_RETRY_DELAY_MS);
      await retryAll();
    }
    if (pendingByKey.size > 0) {
      process.emitWarning(`isto-discovery closed with ${pendingByKey.size} intent record(s) that the store rejected.`);
    }
  }

  return { getPersonWrites, close };
}
