import { IstoError } from "../../schemas/rules/errors.ts";
import type { PersonRecords } from "./intent-database.ts";
import { markRead } from "./poll-state.ts";
import { isOpen } from "./record.ts";
import type { SavedMatch } from "./types.ts";

/** The matches of the records with `recordIds`, or else of all of a person's wishes, newest first. */
export async function listSavedMatches(
  { intents }: PersonRecords,
  recordIds?: readonly string[],
): Promise<SavedMatch[]> {
  const records = await (recordIds ? Promise.all([...new Set(recordIds)].map(intents.get)) : intents.list(() => {}));
  const savedMatches: SavedMatch[] = [];
  for (const record of records) {
    if (record?.state !== "published") continue;
    const { id: recordId, intentCode, holder, wish } = record;
    const source = { recordId, intentCode, holder, wish, isWishOpen: isOpen(record) };
    for (const { digest, ...stored } of (await intents.getPollState(recordId)).matches ?? []) {
      savedMatches.push({ id: formatMatchId(recordId, digest), ...source, ...stored });
    }
  }
  return savedMatches.sort((first, second) => (getSortKey(first) > getSortKey(second) ? -1 : 1));
}

export function formatMatchId(recordId: string, digest: string): string {
  return `${recordId}.${digest}`;
}

/** Unique per match. The list is in descending order of this key. */
export function getSortKey({ matchedAt, id }: SavedMatch): string {
  return `${matchedAt}/${id}`;
}

/** A match that no poll has saved yet is saved as read later. */
export async function markMatchesRead({ intents }: PersonRecords, ids: readonly string[]): Promise<void> {
  if (!Array.isArray(ids)) throw new IstoError("input", "ids must be an array of the ids of saved matches.");
  const digestsByRecordId = new Map<string, Set<string>>();
  for (const id of ids) {
    const [recordId = "", digest = ""] = String(id).split(".");
    digestsByRecordId.set(recordId, (digestsByRecordId.get(recordId) ?? new Set<string>()).add(digest));
  }
  for (const [recordId, digests] of digestsByRecordId) {
    await intents.updatePollState(recordId, (state) => markRead(state, digests));
  }
}
