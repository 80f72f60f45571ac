import { getWishDigest } from "./deduplication.ts";
import { type IntentRecord, isOpen } from "./record.ts";

/** The attempts of one wish for one country and category, at all holders. */
export interface WishGroup extends Pick<IntentRecord, "query" | "wish"> {
  id: string;
  /** The time of the latest attempt (ISO 8601). */
  createdAt: string;
  /** One attempt at each holder: the latest that is open, or else the latest. */
  records: IntentRecord[];
  /** The other attempts at those holders. */
  previousRecords: IntentRecord[];
}

export function getGroupId({ wish, query }: IntentRecord): string {
  return `${getWishDigest(wish)} ${query.country} ${query.category}`;
}

/** Groups records by wish, newest first. */
export function groupIntents(records: readonly IntentRecord[]): WishGroup[] {
  const groupsById = new Map<string, WishGroup>();
  for (const record of records.toSorted(compareNewestFirst)) {
    const { query, wish, createdAt, holder } = record;
    const id = getGroupId(record);
    const group = groupsById.get(id) ?? { id, query, wish, createdAt, records: [], previousRecords: [] };
    const newerRecord = group.records.find((candidate) => candidate.holder.host === holder.host);
    if (!newerRecord) group.records.push(record);
    else if (isOpen(newerRecord) || !isOpen(record)) group.previousRecords.push(record);
    else {
      // 0.1.0 sent each letter case separately, so an open attempt can precede a closed one.
      group.records[group.records.indexOf(newerRecord)] = record;
      group.previousRecords.push(newerRecord);
    }
    groupsById.set(id, group);
  }
  return [...groupsById.values()];
}

function compareNewestFirst(first: IntentRecord, second: IntentRecord): number {
  return second.createdAt.localeCompare(first.createdAt) || second.id.localeCompare(first.id, "en", { numeric: true });
}
