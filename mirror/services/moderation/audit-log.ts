import { IstoError } from "../../../schemas/rules/errors.ts";
import { VERSION } from "../../../schemas/rules/version.ts";
import {
  type AuditEntry,
  type AuditFilter,
  appendAuditEntry,
  deleteAuditEntry,
  listAuditEntries,
} from "../../db/audit-log-repository.ts";
import { defineStoredDocument } from "../../db/documents.ts";
import type { Db } from "../../db/types.ts";
import { getOperatorName } from "./operator-name.ts";

const storedSettings = defineStoredDocument<{ version: 1; settings: Record<string, unknown> }>("audited-settings");

/** Writes `entry` before `applyChange` runs, so a crash cannot hide a change. Deletes it if the change is refused. */
export async function withAuditLog<Result>(
  db: Db,
  entry: AuditEntry,
  applyChange: () => Promise<Result>,
): Promise<Result> {
  const id = await appendAuditEntry(db, entry);
  try {
    return await applyChange();
  } catch (error) {
    if (error instanceof IstoError && error.kind !== "unavailable") await deleteAuditEntry(db, id);
    throw error;
  }
}

/** The matching entries, oldest first, with ISO 8601 times. */
export async function readAuditLog(db: Db, filter: AuditFilter): Promise<object[]> {
  const entries = await listAuditEntries(db, filter);
  return entries.map((entry) => ({ ...entry, at: new Date(entry.at).toISOString() }));
}

/** Audits a start, and each value in `settings` that differs from the previous start. `settings` must contain no secret. */
export function recordServerStart(db: Db, settings: Record<string, unknown>, now: number): Promise<void> {
  const commonFields = { at: now, actor: getOperatorName() };
  return db.transaction().execute(async (transaction) => {
    await appendAuditEntry(transaction, { ...commonFields, action: "start", subject: `isto ${VERSION}`, reason: "" });
    const previous = (await storedSettings.read(transaction))?.settings ?? settings;
    for (const name of Object.keys({ ...previous, ...settings })) {
      const [before, after] = [previous, settings].map((values) => JSON.stringify(values[name]) ?? "unset");
      if (before === after) continue;
      const reason = `changed from ${before} to ${after}`;
      await appendAuditEntry(transaction, { ...commonFields, action: "change-setting", subject: name, reason });
    }
    await storedSettings.write(transaction, { version: 1, settings });
  });
}
