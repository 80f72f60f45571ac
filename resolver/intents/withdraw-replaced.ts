import { type QueryContext, withdrawIntent } from "./query-intent.ts";
import { isOpen } from "./record.ts";
import { Refusal } from "./refusal.ts";
import { getOpenRecord, updateReferences } from "./replacement.ts";

/**
 * Withdraws the copies that the record `id` replaces, if it is active. Call it only after the holder has reported the
 * status. A copy whose withdrawal fails keeps its reference, so the next call retries it. Resolves to the closed ids.
 */
export async function withdrawReplacedCopies(context: QueryContext, id: string): Promise<string[]> {
  const { records } = context;
  const record = await records.intents.get(id);
  if (record?.state !== "published" || !record.replaces) return [];
  if (record.status !== "active" || !isOpen(record) || record.withdrawalPending) return [];

  const closedIds: string[] = [];
  for (const reference of record.replaces) {
    const copy = await getOpenRecord(records, reference);
    try {
      // A holder that updates a wish in place returns the same code, and withdrawing it would close the replacement.
      if (copy && String(copy.holderCode) === String(record.holderCode)) await records.intents.delete(copy.id);
      else if (copy) await withdrawIntent(context, copy);
      closedIds.push(reference.id);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  await updateReferences(records, id, (references) => references.filter((other) => !closedIds.includes(other.id)));
  return closedIds;
}
