import { IstoError } from "../../schemas/rules/errors.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import { ignoreInvalidRecord, type Records } from "../storage/records.ts";
import type { AttemptHistory } from "./attempt-history.ts";
import { getWishDigest } from "./deduplication.ts";
import type { RequestIndexEntry } from "./intent-tables.ts";
import type { IntentRecord } from "./record.ts";
import { hasWindowElapsed } from "./state-machine.ts";

export interface RequestIndexDependencies {
  requests: Records<RequestIndexEntry>;
  history: AttemptHistory;
  clock(): number;
}

/** Binds each `requestId` to one wish. */
export function openRequestIndex({ requests, history, clock }: RequestIndexDependencies) {
  const getEntry = (requestId: string) => requests.get(requestId).catch(ignoreInvalidRecord);

  /** Resolves to undefined if `requestId` is unused. Rejects if it was used for another wish. */
  async function verifyEntry(requestId: string, wishDigest: string): Promise<RequestIndexEntry | undefined> {
    const entry = await getEntry(requestId);
    if (!entry || entry.wishDigest === wishDigest) return entry;
    throw new IstoError("input", `requestId ${quoteText(requestId)} belongs to another wish, so nothing was sent.`);
  }

  return {
    verifyEntry,

    async add(requestId: string, wishDigest: string): Promise<void> {
      if (await verifyEntry(requestId, wishDigest)) return;
      await requests.put(requestId, { requestId, wishDigest, createdAt: new Date(clock()).toISOString() });
    },

    /** The latest record of `requestId` at each holder, in ascending order of their ids. */
    async find(requestId: string): Promise<IntentRecord[]> {
      const entry = await getEntry(requestId);
      const attempts = (entry ? await history.readByDigest(entry.wishDigest) : [])
        .filter((attempt) => attempt.state !== "deleted")
        .filter(({ requestIds }) => requestIds.includes(requestId));
      return attempts.filter(
        (attempt) => attempt === attempts.findLast(({ holder }) => holder.url === attempt.holder.url),
      );
    },

    /** 0.1.0 kept no index. A prompt is looked up only while it is recent, so older records need no entry. */
    async rebuild(records: IntentRecord[]): Promise<void> {
      for (const { wish, createdAt, requestIds } of records.filter((record) => !hasWindowElapsed(record, clock()))) {
        const wishDigest = getWishDigest(wish);
        for (const requestId of requestIds) await requests.put(requestId, { requestId, wishDigest, createdAt });
      }
    },

    /** Deletes the expired entries that none of `records` refers to. */
    async sweep(records: IntentRecord[]): Promise<void> {
      const usedIds = new Set(records.flatMap(({ requestIds }) => requestIds));
      for (const entry of (await requests.listValid()).values) {
        if (!usedIds.has(entry.requestId) && hasWindowElapsed(entry, clock())) await requests.delete(entry.requestId);
      }
    },
  };
}
