import { randomUUID } from "node:crypto";
import { link, mkdir, readdir, rename, rm, stat, unlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getErrorCode } from "../../schemas/rules/errors.ts";
import { MINUTE } from "../../schemas/rules/limits.ts";
import { getProcessIdentity, hasProcessExited } from "./process-identity.ts";

const FILE_MODE = 0o600;
const DIRECTORY_MODE = 0o700;
const MAX_WRITE_DURATION_MS = MINUTE;
/** Windows returns the first three while a scanner or reader has the file open. ENOENT follows a concurrent cleanup. */
const TRANSIENT_ERROR_CODES = new Set<unknown>(["EPERM", "EACCES", "EBUSY", "ENOENT"]);
const RETRY_DELAYS_MS = [10, 50, 200];

/**
 * Writes files atomically through `temporaryDirectory`, which must be on the same file system. A temporary file may
 * contain a wish, so its name has the writer's pid, and the files of killed processes can be found and deleted.
 */
export function createAtomicWriter(temporaryDirectory: string) {
  async function writeOnce(path: string, text: string, commit: typeof rename): Promise<void> {
    const temporaryPath = join(temporaryDirectory, `${process.pid}-${randomUUID()}`);
    const deleteTemporaryFile = () => unlink(temporaryPath).catch(() => {});
    try {
      await withParentDirectory(temporaryPath, () => writeFile(temporaryPath, text, { mode: FILE_MODE, flush: true }));
      await withParentDirectory(path, () => commit(temporaryPath, path));
    } catch (error) {
      await deleteTemporaryFile();
      throw error;
    }
    // A failed cleanup must not report a committed write as failed.
    if (commit === link) await deleteTemporaryFile();
  }

  async function writeWithRetry(path: string, text: string, commit: typeof rename): Promise<void> {
    for (const delayMs of RETRY_DELAYS_MS) {
      try {
        return await writeOnce(path, text, commit);
      } catch (error) {
        if (!TRANSIENT_ERROR_CODES.has(getErrorCode(error))) throw error;
        await sleep(delayMs);
      }
    }
    return writeOnce(path, text, commit);
  }

  return {
    replace: (path: string, text: string) => writeWithRetry(path, text, rename),

    /** Resolves to false if `path` exists. Unlike an exclusive open, `link` never exposes a partial file. */
    create: (path: string, text: string): Promise<boolean> =>
      writeWithRetry(path, text, link).then(
        () => true,
        (error) => (getErrorCode(error) === "EEXIST" ? false : Promise.reject(error)),
      ),

    /** Never rejects: a read-only directory must stay readable. */
    async deleteAbandonedFiles(): Promise<void> {
      for (const name of await readdir(temporaryDirectory).catch(() => [])) {
        const pid = /^(\d+)-[\da-f-]{36}$/.exec(name)?.[1];
        if (pid)
          await deleteIfAbandoned(join(temporaryDirectory, name), hasProcessExited(getProcessIdentity(Number(pid))));
      }
    },
  };
}

/** Creates the directory of `path` only if `operation` fails without it, which saves two system calls per write. */
async function withParentDirectory(path: string, operation: () => Promise<void>): Promise<void> {
  try {
    await operation();
  } catch (error) {
    if (getErrorCode(error) !== "ENOENT") throw error;
    await mkdir(dirname(path), { recursive: true, mode: DIRECTORY_MODE });
    await operation();
  }
}

/** Deletes a temporary file whose writer has exited, or that is older than any write. Never rejects. */
export async function deleteIfAbandoned(path: string, hasWriterExited = false): Promise<void> {
  try {
    if (hasWriterExited || Math.abs(Date.now() - (await stat(path)).mtimeMs) > MAX_WRITE_DURATION_MS) await rm(path);
  } catch {
    // Another process has committed or deleted it, or the directory is read-only.
  }
}
