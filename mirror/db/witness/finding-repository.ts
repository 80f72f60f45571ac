import {
  type HostFinding,
  LOG_FINDING_KINDS,
  type LogFinding,
  type SignedList,
} from "../../../discovery/evidence/evidence-schema.ts";
import { defineStoredDocument } from "../documents.ts";
import type { Db, Store } from "../types.ts";
import { withWriteLock } from "../write-lock.ts";

/** Upstream decides how many findings there are. Past the limit, each new one replaces the newest. */
const MAX_FINDINGS_PER_HOST = 100;
const MAX_FINDINGS_PER_LOG_KIND = 10;

/** A signed list with its compressed bytes. */
export interface SignedListFile extends SignedList {
  gzip: Uint8Array;
}

/** The last signed list that this mirror applied. */
export const storedSignedList = defineStoredDocument<SignedList>("upstream-signed-list");

/** Without `id`, whether `subject` has any finding. */
export async function hasFinding(db: Db, subject: string, id?: string): Promise<boolean> {
  const query = db.selectFrom("findings").select("id").where("subject", "=", subject).limit(1);
  return (await (id === undefined ? query : query.where("id", "=", id)).executeTakeFirst()) !== undefined;
}

/** `transaction` must hold the write lock. */
export function saveHostFinding(transaction: Db, host: string, id: string, finding: HostFinding): Promise<void> {
  return insertFinding(transaction, { subject: host, id, finding, maxCount: MAX_FINDINGS_PER_HOST });
}

/** Resolves to false, with no change, if a finding of that kind with `id` exists. */
export async function saveLogFinding(store: Store, id: string, finding: LogFinding, list?: SignedListFile) {
  const subject = `log:${finding.kind}`;
  if (await hasFinding(store.db, subject, id)) return false;
  const signedList = list && { key: list.key, jws: list.jws, sha256: list.sha256 };
  await withWriteLock(store, async (transaction) => {
    if (list) await insertList(transaction, list);
    const maxCount = MAX_FINDINGS_PER_LOG_KIND;
    await insertFinding(transaction, { subject, id, finding: { ...finding, signedList }, maxCount });
  });
  return true;
}

export function listHostFindings(db: Db, host: string): Promise<HostFinding[]> {
  return listFindings(db, [host]);
}

export function listLogFindings(db: Db): Promise<LogFinding[]> {
  return listFindings(
    db,
    LOG_FINDING_KINDS.map((kind) => `log:${kind}`),
  );
}

export async function deleteHostFindings(db: Db, host: string): Promise<number> {
  return Number((await db.deleteFrom("findings").where("subject", "=", host).executeTakeFirst()).numDeletedRows);
}

/** Replaces the current signed list, and deletes every other one that no finding refers to. */
export async function replaceSignedList(store: Store, list: SignedListFile | undefined): Promise<void> {
  if (!list && !(await storedSignedList.read(store.db))) return;
  await withWriteLock(store, async (transaction) => {
    const references = transaction.selectFrom("findings").select("list_sha256").where("list_sha256", "is not", null);
    await transaction.deleteFrom("signed_lists").where("sha256", "not in", references).execute();
    if (!list) return storedSignedList.delete(transaction);
    await insertList(transaction, list);
    await storedSignedList.write(transaction, { key: list.key, jws: list.jws, sha256: list.sha256 });
  });
}

export async function findSignedListGzip(db: Db, sha256: string): Promise<Uint8Array | undefined> {
  return (await db.selectFrom("signed_lists").select("gzip").where("sha256", "=", sha256).executeTakeFirst())?.gzip;
}

async function insertList(db: Db, { sha256, gzip }: SignedListFile): Promise<void> {
  await db
    .insertInto("signed_lists")
    .values({ sha256, gzip })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

async function insertFinding(
  db: Db,
  {
    subject,
    id,
    finding,
    maxCount,
  }: { subject: string; id: string; finding: HostFinding | LogFinding; maxCount: number },
): Promise<void> {
  const rows = await db
    .selectFrom("findings")
    .select("id")
    .where("subject", "=", subject)
    .orderBy("recorded_at")
    .execute();
  if (rows.some((row) => row.id === id)) return;
  const newestRow = rows[maxCount - 1];
  if (newestRow)
    await db.deleteFrom("findings").where("subject", "=", subject).where("id", "=", newestRow.id).execute();
  const columns = { recorded_at: Date.parse(finding.recordedAt), list_sha256: finding.signedList?.sha256 ?? null };
  await db
    .insertInto("findings")
    .values({ subject, id, ...columns, finding: JSON.stringify(finding) })
    .execute();
}

async function listFindings<Finding>(db: Db, subjects: string[]): Promise<Finding[]> {
  const query = db.selectFrom("findings").select("finding").where("subject", "in", subjects);
  return (await query.orderBy("recorded_at").execute()).map((row) => JSON.parse(row.finding));
}
