import { sql } from "kysely";
import { DAY, limits } from "../../schemas/rules/limits.ts";
import type { Problem } from "../../schemas/rules/problems.ts";
import { defineStoredDocument } from "./documents.ts";
import type { Db } from "./types.ts";

const REFUSAL_RETENTION_MS = 7 * DAY;
const MAX_REFUSAL_COUNT = 5000;

export interface RefusedSubmission {
  at: number;
  problems: Problem[];
}

const storedPause = defineStoredDocument<{ version: 1; isPaused: boolean }>("submission-pause");

export async function areSubmissionsPaused(db: Db): Promise<boolean> {
  return (await storedPause.read(db))?.isPaused ?? false;
}

export function setSubmissionsPaused(db: Db, isPaused: boolean): Promise<void> {
  return storedPause.write(db, { version: 1, isPaused });
}

/** §9.3: starts the host's rate-limit window. If one is already open, returns its end time instead. */
export async function startHostWindow(db: Db, host: string, now: number): Promise<{ endsAt: number } | undefined> {
  const row = await db
    .insertInto("submissions")
    .values({ host, at: now })
    .onConflict((conflict) =>
      conflict
        .column("host")
        .doUpdateSet({ at: now })
        .where(sql<boolean>`abs(submissions.at - ${now}) >= ${limits.resubmitIntervalMs}`),
    )
    .returning("host")
    .executeTakeFirst();
  if (row) return undefined;
  const { at } = await db.selectFrom("submissions").select("at").where("host", "=", host).executeTakeFirstOrThrow();
  return { endsAt: at + limits.resubmitIntervalMs };
}

export async function endHostWindow(db: Db, host: string): Promise<void> {
  await db.deleteFrom("submissions").where("host", "=", host).execute();
}

/** Also deletes the rows beyond REFUSAL_RETENTION_MS or MAX_REFUSAL_COUNT. */
export async function saveRefusedSubmission(db: Db, host: string, refusal: RefusedSubmission): Promise<void> {
  const columns = { at: refusal.at, problems: JSON.stringify(refusal.problems) };
  await db
    .insertInto("refused_submissions")
    .values({ host, ...columns })
    .onConflict((conflict) => conflict.column("host").doUpdateSet(columns))
    .execute();
  const oldestRetained = db
    .selectFrom("refused_submissions")
    .select("at")
    .orderBy("at", "desc")
    .limit(1)
    .offset(MAX_REFUSAL_COUNT);
  await db
    .deleteFrom("refused_submissions")
    .where((where) => where.or([where("at", "<", refusal.at - REFUSAL_RETENTION_MS), where("at", "<", oldestRetained)]))
    .execute();
}

export async function findRefusedSubmission(db: Db, host: string): Promise<RefusedSubmission | undefined> {
  const row = await db.selectFrom("refused_submissions").selectAll().where("host", "=", host).executeTakeFirst();
  return row && { at: row.at, problems: JSON.parse(row.problems) };
}

export async function deleteRefusedSubmission(db: Db, host: string): Promise<void> {
  await db.deleteFrom("refused_submissions").where("host", "=", host).execute();
}
