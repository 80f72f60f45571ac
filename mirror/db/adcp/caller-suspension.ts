import { type Expression, type SqlBool, sql } from "kysely";
import { defineStoredDocument } from "../documents.ts";
import type { Db, Store } from "../types.ts";
import { withWriteLock } from "../write-lock.ts";
import { withAdcpTables } from "./tables.ts";

/**
 * Exists from a restore until the operator resumes all callers. It lists the exceptions, because an OAuth subject that
 * was revoked after the backup may have no row in it.
 */
const storedSuspension = defineStoredDocument<{ version: 1; resumedSubjects: string[] }>("caller-suspension");

/** Suspends the requests and deliveries of every subject, whether or not it is stored. */
export function suspendCallers(db: Db): Promise<void> {
  return storedSuspension.write(db, { version: 1, resumedSubjects: [] });
}

export async function isCallerSuspended(db: Db, subject: string): Promise<boolean> {
  const suspension = await storedSuspension.read(db);
  return suspension !== undefined && !suspension.resumedSubjects.includes(subject);
}

/** A `where` condition that excludes the rows whose `subject` is suspended. */
export async function loadUnsuspendedFilter(db: Db): Promise<Expression<SqlBool>> {
  const subjects = (await storedSuspension.read(db))?.resumedSubjects;
  return subjects?.length ? sql`subject in (${sql.join(subjects)})` : sql.lit(subjects === undefined);
}

/** The suspended subjects that have a caller or a principal record and are not revoked, sorted. */
export async function listSuspendedSubjects(db: Db): Promise<string[]> {
  const suspension = await storedSuspension.read(db);
  if (!suspension) return [];
  const tables = withAdcpTables(db);
  const selectCallerSubjects = tables.selectFrom("callers").select("subject");
  const rows = await selectCallerSubjects
    .union(tables.selectFrom("principals").select("subject"))
    .except(selectCallerSubjects.where("state", "=", "revoked"))
    .execute();
  const resumedSubjects = new Set(suspension.resumedSubjects);
  return rows.flatMap(({ subject }) => (resumedSubjects.has(subject) ? [] : subject)).sort();
}

/** Resolves to whether `subject` was suspended. */
export function resumeCaller(store: Store, subject: string): Promise<boolean> {
  return withWriteLock(store, async (transaction) => {
    const subjects = (await storedSuspension.read(transaction))?.resumedSubjects;
    if (!subjects || subjects.includes(subject)) return false;
    await storedSuspension.write(transaction, { version: 1, resumedSubjects: [...subjects, subject] });
    return true;
  });
}

/** Resolves to the stored subjects that were suspended. */
export function resumeAllCallers(store: Store): Promise<string[]> {
  return withWriteLock(store, async (transaction) => {
    const subjects = await listSuspendedSubjects(transaction);
    await storedSuspension.delete(transaction);
    return subjects;
  });
}

/** Ends a suspension that affects no stored subject. Only for a server without an OAuth issuer. */
export async function deleteEmptySuspension(store: Store): Promise<void> {
  const isEmpty = (await storedSuspension.read(store.db)) && (await listSuspendedSubjects(store.db)).length === 0;
  if (isEmpty) await resumeAllCallers(store);
}
