import { chmod, copyFile, link, mkdtemp, open, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import { getErrorCode, getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { formatTimestamp } from "../domain/format-timestamp.ts";
import { listSuspendedSubjects, suspendCallers } from "./adcp/caller-suspension.ts";
import { appendAuditEntry } from "./audit-log-repository.ts";
import { containsRegistry, copyStore } from "./copy-store.ts";
import { defineStoredDocument } from "./documents.ts";
import { listSnapshotKeyIds } from "./key-repository.ts";
import { resetLogOrigin } from "./log/log-documents.ts";
import { openStore, storedMoveMarker, withStore } from "./open.ts";
import { storedHead } from "./snapshot-repository.ts";
import { openSqliteFile, SQLITE_FILE_NAME } from "./sqlite.ts";
import type { Db, Store, StoreLocation } from "./types.ts";

/** Present only in a backup file. */
const storedBackupMetadata = defineStoredDocument<{ version: 1; createdAt: number }>("backup");

const WRITE_ERROR_REASONS: Record<string, string> = {
  EEXIST: "it exists, and a backup never overwrites a file",
  ENOENT: "its directory does not exist",
};

export interface RestoreResult {
  /** ISO 8601. For a backup without metadata, the time of its last snapshot; null if it has none. */
  backupCreatedAt: string | null;
  /** The stored callers. OAuth subjects without a record are suspended too. */
  suspendedCallerCount: number;
  signingKeyIds: string[];
  /** What the restore may have undone and what to do next, for the operator. */
  message: string;
}

/** Writes a consistent copy of the store, on either engine, to a new SQLite file. */
export async function createBackup(store: Store, file: string, now = Date.now()): Promise<void> {
  try {
    await withTempDirectory(dirname(file), async (directory) => {
      const tempFile = join(directory, "backup");
      const exportStore = ({ db }: Store) => sql`vacuum into ${tempFile}`.execute(db);
      const exportCopy = (storeCopy: Store) =>
        copyStore(store, storeCopy, async () => {}).then(() => exportStore(storeCopy));
      await (store.isShared ? withStore({ dataDirectory: directory }, exportCopy) : exportStore(store));
      const backupDb = openSqliteFile(tempFile);
      await storedBackupMetadata.write(backupDb, { version: 1, createdAt: now }).finally(() => backupDb.destroy());
      await chmod(tempFile, 0o600);
      const handle = await open(tempFile, "r+");
      await handle.sync().finally(() => handle.close());
      // Unlike rename(), link() never overwrites an existing file.
      await link(tempFile, file);
    });
  } catch (cause) {
    const reason = WRITE_ERROR_REASONS[getErrorCode(cause) ?? ""] ?? getErrorMessage(cause);
    throw new IstoError("input", `Can't write ${file}: ${reason}.`, { cause });
  }
}

/** Copies a backup into an unused store. The same transaction suspends all callers and writes the audit entry. */
export function restoreBackup(
  file: string,
  location: StoreLocation,
  { actor, now }: { actor: string; now: number },
): Promise<RestoreResult> {
  async function finishRestore({ target }: { target: Db }): Promise<RestoreResult> {
    const createdAt = (await storedBackupMetadata.read(target))?.createdAt ?? (await storedHead.read(target))?.sequence;
    await storedBackupMetadata.delete(target);
    await resetLogOrigin(target);
    await suspendCallers(target);
    const summary = {
      backupCreatedAt: formatTimestamp(createdAt) ?? null,
      suspendedCallerCount: (await listSuspendedSubjects(target)).length,
      signingKeyIds: await listSnapshotKeyIds(target),
    };
    const message = formatRestoreMessage(summary);
    const reason = message.replaceAll("\n", " ");
    await appendAuditEntry(target, { at: now, actor, action: "restore", subject: file, reason });
    return { ...summary, message };
  }

  return withTempDirectory(tmpdir(), async (directory) => {
    const backup = await openBackupCopy(file, directory);
    try {
      if (!(await containsRegistry(backup.db))) throw new IstoError("input", `${file} is not a backup of a registry.`);
      return await withStore(location, (store) => copyStore(backup, store, finishRestore));
    } finally {
      await backup.close();
    }
  });
}

/** Copies the SQLite store in `dataDirectory` to an empty PostgreSQL database, and marks it so that it no longer opens. */
export async function moveToPostgres(dataDirectory: string, database: string): Promise<void> {
  await stat(join(dataDirectory, SQLITE_FILE_NAME)).catch((cause) => {
    throw new IstoError("input", `There is no store in ${dataDirectory}.`, { cause });
  });
  const { host = "", pathname = "" } = URL.parse(database) ?? {};
  const marker = { version: 1, movedAt: Date.now(), target: `${host}${pathname}` } as const;
  await withStore({ dataDirectory }, (sqlite) =>
    withStore({ dataDirectory, database }, (postgres) =>
      copyStore(sqlite, postgres, ({ source }) => storedMoveMarker.write(source, marker)),
    ),
  );
}

/** Opening a store migrates it, so the backup file itself is never opened. */
async function openBackupCopy(file: string, directory: string): Promise<Store> {
  try {
    const stats = await stat(file);
    if (stats.isDirectory()) throw new Error("it is a directory; pass a file that isto admin backup wrote");
    if (stats.size === 0) throw new Error("the file is empty (0 bytes)");
    await copyFile(file, join(directory, SQLITE_FILE_NAME));
    return await openStore({ dataDirectory: directory });
  } catch (cause) {
    const reason = getErrorMessage((cause as Error).cause ?? cause);
    throw new IstoError("input", `${file} can't be restored: ${reason}`, { cause });
  }
}

function formatRestoreMessage(summary: Omit<RestoreResult, "message">): string {
  return [
    `Restored a backup from ${summary.backupCreatedAt ?? "an unknown time"}. Every later change is undone.`,
    "Hosts that were removed or blocked later are listed again: repeat isto admin remove and isto admin block.",
    "Hosts that were listed later are missing until they are submitted or synced again.",
    formatSuspensionNotice(summary.suspendedCallerCount),
    `Signing keys: ${summary.signingKeyIds.join(", ")}. If the key was rotated later, rotate it again and distribute the new pin.`,
    "The transparency log gets a new origin. Ask the mirrors to accept it, and distribute the new pin if it has witnesses.",
    "Purge /log/ from any HTTP cache in front of this registry, and repeat any later isto admin delete-history.",
  ].join("\n");
}

function formatSuspensionNotice(callerCount: number): string {
  if (callerCount === 0) {
    return "The backup has no active callers. With --oauth-issuer, repeat any later isto admin revoke-caller, then run isto admin resume-callers.";
  }
  return (
    `Suspended callers: ${callerCount}, with their webhooks and reports, and all OAuth subjects. ` +
    "Review isto admin callers, repeat the later revocations, then run isto admin resume-callers."
  );
}

async function withTempDirectory<Result>(
  parentDirectory: string,
  operation: (directory: string) => Promise<Result>,
): Promise<Result> {
  const directory = await mkdtemp(join(parentDirectory, ".isto-"));
  return operation(directory).finally(() => rm(directory, { recursive: true, force: true }));
}
