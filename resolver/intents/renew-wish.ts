import type { Query } from "../../discovery/registry/query.ts";
import type { FindResult } from "../../discovery/registry/result.ts";
import { findPreferredHolder } from "../selection/preference.ts";
import { getWishDigest } from "./deduplication.ts";
import { omitPastDate } from "./omit-past-date.ts";
import { publishToHolders } from "./publish-to-holders.ts";
import type { PublishContext } from "./publish-wish.ts";
import { type IntentRecord, isOpen } from "./record.ts";
import { Refusal } from "./refusal.ts";
import { getWishCopies } from "./replacement.ts";
import type { SentIntentRecord } from "./types.ts";

export interface RenewContext extends PublishContext {
  /** Returns the holders that accept a published wish for `query`. */
  findPublishHolders(query: Query, signal?: AbortSignal): Promise<FindResult>;
}

/** Sends a wish again to the listed holders at which it is closed. The person has already seen and selected both. */
export async function renewWish(context: RenewContext, intentCode: string): Promise<SentIntentRecord[]> {
  const { records, clock, signal, findPublishHolders } = context;
  const { record, copies } = await getWishCopies(records, intentCode);
  const targets = selectTargets(copies);
  const result = await findPublishHolders(record.query, signal);
  if (result.outcome === "unavailable") throw new Refusal("holder-unreachable", `Nothing was sent. ${result.message}`);
  const holders = targets.flatMap(({ holder }) => findPreferredHolder(holder, result.holders) ?? []);
  if (holders.length === 0) {
    const hosts = targets.map(({ holder }) => holder.host).join(", ");
    throw new Refusal("holder-changed", `Nothing was sent: the registry no longer lists ${hosts} for this wish.`);
  }
  const wish = await omitPastDate(record, clock());
  // The text was published before, so the person has confirmed any number in it.
  await records.confirmations.save(`not-phone ${getWishDigest(wish)}`);
  return publishToHolders(context, { holders, query: record.query, wish, replaces: intentCode });
}

/**
 * A withdrawn copy is renewed only if there is no other. If none is closed, as after a repeated call, the open copies
 * are the targets, so that the result is their records, marked as repeats.
 */
function selectTargets(copies: IntentRecord[]): IntentRecord[] {
  const retainedCopies = copies.filter((copy) => copy.state !== "published" || copy.status !== "withdrawn");
  const closedCopies = retainedCopies.filter((copy) => copy.state !== "unknown" && !isOpen(copy));
  return [closedCopies, retainedCopies].find(({ length }) => length > 0) ?? copies;
}
