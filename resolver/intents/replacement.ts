import { getWishDigest } from "./deduplication.ts";
import { getGroupId, groupIntents } from "./group-intents.ts";
import type { PersonRecords } from "./intent-database.ts";
import { type IntentRecord, isOpen, type PublishedRecord, type RecordReference, type WishCopies } from "./record.ts";
import { Refusal } from "./refusal.ts";

export function findPublishedRecord({ intents }: PersonRecords, intentCode: string) {
  return intents.findByCode(String(intentCode).trim());
}

export async function getPublishedRecord(records: PersonRecords, intentCode: string): Promise<PublishedRecord> {
  const record = await findPublishedRecord(records, intentCode);
  if (!record) throw new Refusal("unknown-code", "No saved wish has this intentCode.");
  return record;
}

/** Returns the record with `intentCode`, and the latest attempt of its wish at each holder where it is not withdrawn. */
export async function getWishCopies(records: PersonRecords, intentCode: string): Promise<WishCopies> {
  await records.migrate();
  const record = await getPublishedRecord(records, intentCode);
  const [group] = groupIntents(await listGroupRecords(records, record));
  // A failed attempt counts, because it may be a replacement whose predecessor is still open.
  const copies = (group?.records ?? [record]).filter(
    (copy) => copy.state !== "published" || copy.status !== "withdrawn" || copy.holder.host === record.holder.host,
  );
  return { record, copies };
}

/** The attempts of the wish of `record` for the same country and category, at all holders. */
export async function listGroupRecords({ intents }: PersonRecords, record: IntentRecord): Promise<IntentRecord[]> {
  const groupId = getGroupId(record);
  const attempts = (await intents.history.read(record.wish)).filter((entry) => entry.state !== "deleted");
  return attempts.filter((attempt) => getGroupId(attempt) === groupId);
}

/** Resolves to undefined unless the referenced record exists and is open. */
export async function getOpenRecord(
  { intents }: PersonRecords,
  { id, createdAt }: RecordReference,
): Promise<PublishedRecord | undefined> {
  const record = await intents.get(id);
  return record?.state === "published" && record.createdAt === createdAt && isOpen(record) ? record : undefined;
}

/**
 * Records that `replacement` replaces the copy at its holder, and whatever that copy was still to replace.
 * Resolves to the references that it stored.
 */
export async function linkReplacement(
  records: PersonRecords,
  replacement: IntentRecord,
  copies: IntentRecord[],
): Promise<RecordReference[]> {
  const candidates = copies
    .filter((copy) => copy.holder.host === replacement.holder.host)
    .flatMap(({ id, createdAt, replaces = [] }) => [{ id, createdAt }, ...replaces]);
  const references: RecordReference[] = [];
  for (const reference of candidates) {
    if (reference.id === replacement.id) continue;
    // If the person reverts a change, two records that replaced each other would both be withdrawn.
    await updateReferences(records, reference.id, (existing) => existing.filter(({ id }) => id !== replacement.id));
    if (await getOpenRecord(records, reference)) references.push(reference);
  }
  const wishDigest = getWishDigest(replacement.wish);
  for (const { id } of references) {
    await records.intents.update(id, (record) => {
      const { replacementDigests = [] } = record;
      if (replacementDigests.includes(wishDigest)) return record;
      return { ...record, replacementDigests: [...replacementDigests, wishDigest] };
    });
  }
  await updateReferences(records, replacement.id, (existing) => [
    ...existing.filter(({ id }) => !references.some((reference) => reference.id === id)),
    ...references,
  ]);
  return references;
}

export function updateReferences(
  { intents }: PersonRecords,
  id: string,
  transition: (references: RecordReference[]) => RecordReference[],
): Promise<void> {
  return intents.update(id, (record) => {
    const { replaces = [], ...fields } = record;
    const updated = transition(replaces);
    // Only its owner writes a record that is `sending`.
    if (record.state === "sending" || replaces.length + updated.length === 0) return record;
    return updated.length > 0 ? { ...fields, replaces: updated } : fields;
  });
}
