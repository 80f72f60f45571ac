import pLimit from "p-limit";
import { type QueryContext, withdrawIntent } from "./query-intent.ts";
import { type IntentRecord, isOpen } from "./record.ts";
import { Refusal } from "./refusal.ts";
import type { ErasureResult, RemainingWish } from "./types.ts";

const MAX_CONCURRENT_WITHDRAWAL_COUNT = 8;

/** Deletes all of a person's intent records, and reports each wish that a holder may still have. */
export async function eraseIntents(context: QueryContext, { withdraw }: { withdraw: boolean }): Promise<ErasureResult> {
  const records = await context.records.intents.list();
  const deferredWishes = await context.records.deferredWishes.list();
  const affectedRecords = records.filter(
    (record) => isOpen(record) || record.state === "sending" || record.state === "unknown",
  );

  async function tryWithdraw(record: IntentRecord): Promise<RemainingWish | undefined> {
    const { holder } = record;
    if (record.state !== "published") return { holder, reason: "The holder returned no code for this wish." };
    const remainingWish = { holder, holderCode: record.holderCode };
    if (!withdraw) return { ...remainingWish, reason: "No withdrawal was requested." };
    try {
      await withdrawIntent(context, record);
      return undefined;
    } catch (error) {
      if (error instanceof Refusal) return { ...remainingWish, reason: error.message };
      throw error;
    }
  }

  const results = await pLimit(MAX_CONCURRENT_WITHDRAWAL_COUNT).map(affectedRecords, tryWithdraw);
  await context.records.erase();
  const notWithdrawn = results.filter((result) => result !== undefined);
  return {
    deletedCount: records.length + deferredWishes.length,
    withdrawnCount: results.length - notWithdrawn.length,
    notWithdrawn,
  };
}
