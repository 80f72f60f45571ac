import type { PersonRecords } from "./intent-database.ts";
import { type IntentRecord, isOpen, type PublishedRecord } from "./record.ts";
import { getOpenRecord, getPublishedRecord, listGroupRecords } from "./replacement.ts";

/** The open records of the wish with `intentCode`, of the versions that it replaces, and of those that replace it. */
export async function listOpenCopies(records: PersonRecords, intentCode: string): Promise<PublishedRecord[]> {
  await records.migrate();
  const copies = await listGroupRecords(records, await getPublishedRecord(records, intentCode));
  const references = copies.flatMap(({ replaces = [] }) => replaces);
  const previousVersions = await Promise.all(references.map((reference) => getOpenRecord(records, reference)));
  const wishDigests = new Set(copies.flatMap(({ replacementDigests = [] }) => replacementDigests));
  const nextVersions = (await Promise.all([...wishDigests].map(records.intents.history.readByDigest)))
    .flat()
    .filter((entry) => entry.state === "published")
    .filter((record) => copies.some((copy) => isReplacementOf(record, copy)));

  const openRecords = [...copies, ...previousVersions, ...nextVersions]
    .filter((record) => record?.state === "published")
    .filter(isOpen);
  const recordsById = new Map(openRecords.map((record) => [record.id, record]));
  return [...recordsById.values()].sort((first, second) => second.createdAt.localeCompare(first.createdAt));
}

function isReplacementOf({ replaces = [] }: IntentRecord, previous: IntentRecord): boolean {
  return replaces.some(({ id, createdAt }) => id === previous.id && createdAt === previous.createdAt);
}
