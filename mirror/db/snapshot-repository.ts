import { createHash } from "node:crypto";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { limits, MB } from "../../schemas/rules/limits.ts";
import type { PublishedFile, SnapshotHead } from "../domain/snapshot-head.ts";
import { defineStoredDocument } from "./documents.ts";
import { storedCosignedSnapshot } from "./log/log-documents.ts";
import { type LogAppend, saveLogAppend } from "./log/tree-repository.ts";
import type { Db, Store, Tables } from "./types.ts";
import { withWriteLock } from "./write-lock.ts";

const gunzip = promisify(zlib.gunzip);

export const storedHead = defineStoredDocument<SnapshotHead>("head");

export interface SnapshotCommit {
  /** The sequence of the head from which `head` was built. */
  previousSequence: number | undefined;
  head: SnapshotHead;
  /** Every file that `head` names. */
  files: PublishedFile[];
  logAppend?: LogAppend | undefined;
  now: number;
}

/**
 * The one transaction that publishes a snapshot: a compare-and-set on the head, together with everything that must be
 * atomic with it. Resolves to false if another instance has published since `previousSequence`.
 */
export function commitSnapshot(store: Store, commit: SnapshotCommit): Promise<boolean> {
  const { previousSequence, head, files, logAppend, now } = commit;
  return withWriteLock(store, async (transaction) => {
    if ((await storedHead.read(transaction))?.sequence !== previousSequence) return false;
    await saveFiles(transaction, files, now);
    if (logAppend) await saveLogAppend(transaction, logAppend);
    await storedHead.write(transaction, head);
    return true;
  });
}

/** A file that does not match its hash is deleted, so that the next commit that names it stores it again. */
export async function loadSnapshotFile(db: Db, sha256: string): Promise<PublishedFile | undefined> {
  const row = await db.selectFrom("snapshots").select("gzip").where("sha256", "=", sha256).executeTakeFirst();
  if (!row) return undefined;
  const body = await gunzip(row.gzip, { chunkSize: MB / 4 }).catch(() => undefined);
  if (body && createHash("sha256").update(body).digest("hex") === sha256) {
    return { sha256, body, gzip: Buffer.from(row.gzip) };
  }
  await db.deleteFrom("snapshots").where("sha256", "=", sha256).where("gzip", "=", row.gzip).execute();
  return undefined;
}

/** Replaced files are retained temporarily, for readers that hold the previous signature. */
async function saveFiles(db: Db, files: PublishedFile[], now: number): Promise<void> {
  const rows = await db.selectFrom("snapshots").select(["sha256", "bytes", "replaced_at"]).execute();
  const currentHashes = files.map(({ sha256 }) => sha256);
  // Readers that pin witnesses need the last cosigned list for as long as a witness is down.
  const cosigned = await storedCosignedSnapshot.read(db);
  if (cosigned && now < cosigned.expiresAt) currentHashes.push(cosigned.sha256);
  for (const { sha256, gzip } of files) {
    if (rows.some((row) => row.sha256 === sha256)) continue;
    await db.insertInto("snapshots").values({ sha256, gzip, bytes: gzip.length, replaced_at: null }).execute();
  }
  const replacedRows = rows.filter(({ sha256 }) => !currentHashes.includes(sha256));
  const expiredHashes = findExpiredFiles(replacedRows, now);
  if (expiredHashes.length > 0) await db.deleteFrom("snapshots").where("sha256", "in", expiredHashes).execute();
  await db
    .updateTable("snapshots")
    .set({ replaced_at: now })
    .where("replaced_at", "is", null)
    .where("sha256", "not in", currentHashes)
    .execute();
}

function findExpiredFiles(rows: Omit<Tables["snapshots"], "gzip">[], now: number): string[] {
  let totalBytes = 0;
  return rows
    .toSorted((a, b) => (b.replaced_at ?? now) - (a.replaced_at ?? now))
    .filter(({ bytes, replaced_at: replacedAt }) => {
      totalBytes += bytes;
      if (replacedAt === null) return false;
      const ageMs = Math.abs(now - replacedAt);
      return totalBytes > limits.replacedSnapshotBytes || ageMs > limits.replacedSnapshotRetentionMs;
    })
    .map(({ sha256 }) => sha256);
}
