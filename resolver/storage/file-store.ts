import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { getErrorCode, getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { createAtomicWriter, deleteIfAbandoned } from "./atomic-writer.ts";
import type { Store, StoreEntry } from "./store.ts";

const RECORD_FILE_NAME = /^[\w-]+\.json$/;
/** 0.1.0 wrote its temporary files in the collection's directory. */
const LEGACY_TEMPORARY_FILE_NAME = /^[\w-]+\.json\.[\da-f-]+$/;
/** These mean that `home` is the wrong path. Any other error, such as ENOSPC, may be temporary. */
const CONFIGURATION_ERROR_CODES = new Set<unknown>(["ENOTDIR", "EEXIST", "EACCES", "EROFS", "ENOENT"]);

/** One directory per collection and one file per record. Writes are atomic, so processes share `home` without a lock. */
export function createFileStore(home: string): Store {
  const root = resolve(home);
  const writer = createAtomicWriter(join(root, "tmp"));
  const getDirectory = (collection: string): string => join(root, toFileName(collection));
  const getPath = (collection: string, key: string): string =>
    join(getDirectory(collection), `${toFileName(key)}.json`);
  let initialCleanup: Promise<void> | undefined;

  function throwStoreError(cause: unknown): never {
    const kind = CONFIGURATION_ERROR_CODES.has(getErrorCode(cause)) ? "input" : "unavailable";
    throw new IstoError(kind, `The home directory ${root} cannot be used: ${getErrorMessage(cause)}.`, { cause });
  }

  function ignoreMissingFile(error: unknown): undefined {
    return getErrorCode(error) === "ENOENT" ? undefined : throwStoreError(error);
  }

  function readText(path: string): string | undefined {
    try {
      // A record is small, so the four thread pool round trips of readFile would cost more than the read.
      return readFileSync(path, "utf8");
    } catch (error) {
      return ignoreMissingFile(error);
    }
  }

  async function listEntries(collection: string): Promise<StoreEntry[]> {
    await writer.deleteAbandonedFiles();
    const directory = getDirectory(collection);
    const entries: StoreEntry[] = [];
    for (const name of (await readdir(directory).catch(ignoreMissingFile)) ?? []) {
      const location = join(directory, name);
      if (LEGACY_TEMPORARY_FILE_NAME.test(name)) await deleteIfAbandoned(location);
      const text = RECORD_FILE_NAME.test(name) ? readText(location) : undefined;
      if (text !== undefined) entries.push({ text, location });
    }
    return entries;
  }

  async function deletePath(path: string): Promise<void> {
    await rm(path, { force: true, recursive: true, maxRetries: 3 }).catch(throwStoreError);
    await writer.deleteAbandonedFiles();
  }

  return {
    async get(collection, key) {
      initialCleanup ??= writer.deleteAbandonedFiles();
      await initialCleanup;
      return readText(getPath(collection, key));
    },
    put: (collection, key, text) => writer.replace(getPath(collection, key), text).catch(throwStoreError),
    create: (collection, key, text) => writer.create(getPath(collection, key), text).catch(throwStoreError),
    delete: (collection, key) => deletePath(getPath(collection, key)),
    list: async (collection) => (await listEntries(collection)).map(({ text }) => text),
    listEntries,
    getLocation: getPath,
    clear: (collection) => deletePath(getDirectory(collection)),
  };
}

/** A name that is valid on every file system. It starts with the first word of `text`, for people who browse `home`. */
function toFileName(text: string): string {
  const digest = createHash("sha256").update(text, "utf16le").digest("hex").slice(0, 32);
  return `${text.match(/^[a-z]{1,20}\b/)?.[0] ?? "record"}-${digest}`;
}
