import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import type { Db } from "./types.ts";

export interface AuditEntry {
  at: number;
  actor: string;
  action: string;
  /** The command's arguments, separated by spaces. */
  subject: string;
  reason: string;
}

export interface AuditFilter {
  action?: string;
  actor?: string;
  /** Matches an entry whose subject contains one of these as a whole argument. */
  subjects?: string[];
  since?: number;
  /** Returns only the newest `limit` entries. */
  limit?: number;
}

/** Returns the entry's id. */
export async function appendAuditEntry(db: Db, entry: AuditEntry): Promise<string> {
  // The monotonic prefix orders entries with the same `at`.
  const id = `${process.hrtime.bigint().toString().padStart(20, "0")}-${randomUUID()}`;
  await db
    .insertInto("audit_trail")
    .values({ id, ...entry })
    .execute();
  return id;
}

export async function deleteAuditEntry(db: Db, id: string): Promise<void> {
  await db.deleteFrom("audit_trail").where("id", "=", id).execute();
}

/** Returns the matching entries, oldest first. */
export async function listAuditEntries(db: Db, filter: AuditFilter = {}): Promise<AuditEntry[]> {
  const { action, actor, subjects, since, limit } = filter;
  let query = db.selectFrom("audit_trail").select(["at", "actor", "action", "subject", "reason"]);
  if (action !== undefined) query = query.where("action", "=", action);
  if (actor !== undefined) query = query.where("actor", "=", actor);
  if (since !== undefined) query = query.where("at", ">=", since);
  if (subjects !== undefined) {
    const paddedSubject = sql<string>`' ' || subject || ' '`;
    query = query.where((where) => where.or(subjects.map((subject) => where(paddedSubject, "like", `% ${subject} %`))));
  }
  if (limit !== undefined) query = query.limit(limit);
  return (await query.orderBy("at", "desc").orderBy("id", "desc").execute()).reverse();
}
