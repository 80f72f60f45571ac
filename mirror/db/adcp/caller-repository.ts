import type { Caller, Principal } from "../../domain/adcp/caller.ts";
import { precompileQuery } from "../precompile-query.ts";
import type { Db } from "../types.ts";
import { withAdcpTables } from "./tables.ts";

export type CallerChanges = Partial<Omit<Caller, "subject">> & { keyHash?: string | null };

const selectCallers = (db: Db) => withAdcpTables(db).selectFrom("callers").select(["subject", "kind", "state"]);

const selectKeyOwner = precompileQuery((db, keyHash: string) =>
  selectCallers(db).where("key_sha256", "=", keyHash).where("state", "=", "admitted"),
);

export function findCaller(db: Db, subject: string): Promise<Caller | undefined> {
  return selectCallers(db).where("subject", "=", subject).executeTakeFirst();
}

export async function findApiKeyOwner(db: Db, keyHash: string): Promise<Principal | undefined> {
  const [row] = await selectKeyOwner(db, keyHash);
  return row && { subject: row.subject, kind: row.kind };
}

export function listCallers(db: Db): Promise<Caller[]> {
  return selectCallers(db).orderBy("subject").execute();
}

export async function listAdmittedAgents(db: Db): Promise<string[]> {
  const rows = await selectCallers(db).where("state", "=", "admitted").where("subject", "like", "https://%").execute();
  return rows.map(({ subject }) => subject);
}

export async function isCallerRevoked(db: Db, subject: string): Promise<boolean> {
  return (await findCaller(db, subject))?.state === "revoked";
}

/** Resolves to false if `caller.subject` already exists. */
export async function insertCaller(db: Db, caller: Caller, keyHash: string): Promise<boolean> {
  const inserted = await withAdcpTables(db)
    .insertInto("callers")
    .values({ ...caller, key_sha256: keyHash })
    .onConflict((conflict) => conflict.doNothing())
    .returning("subject")
    .executeTakeFirst();
  return inserted !== undefined;
}

/** Updates only the columns in `changes`, so that a concurrent revocation is not overwritten. */
export async function upsertCaller(db: Db, caller: Caller, { keyHash, ...changes }: CallerChanges): Promise<void> {
  const columns = { ...changes, key_sha256: keyHash };
  await withAdcpTables(db)
    .insertInto("callers")
    .values({ ...caller, ...columns })
    .onConflict((conflict) => conflict.column("subject").doUpdateSet(columns))
    .execute();
}
