import type { Logger } from "pino";
import { loadSnapshotFile } from "../../db/snapshot-repository.ts";
import type { Db } from "../../db/types.ts";
import type { PublishedFile, SnapshotHead } from "../../domain/snapshot-head.ts";
import type { Snapshot } from "../interfaces.ts";
import { getSnapshotFields } from "./build-snapshot.ts";

/** The verified files of a stored snapshot. */
export interface SnapshotFiles {
  reportFile: PublishedFile;
  list: Snapshot["list"];
}

/** Resolves to undefined, and logs a warning, if a file is missing or corrupt. Reuses the list file of `current`. */
export async function loadSnapshotFiles(
  { db, logger }: { db: Db; logger: Logger },
  head: SnapshotHead,
  current: Snapshot | undefined,
): Promise<SnapshotFiles | undefined> {
  async function loadFile(sha256: string): Promise<PublishedFile | undefined> {
    const file = current?.list?.file.sha256 === sha256 ? current.list.file : await loadSnapshotFile(db, sha256);
    if (!file) logger.warn({ sha256 }, "stored snapshot file is corrupt or missing; rebuilding the snapshot");
    return file;
  }

  const reportFile = await loadFile(head.report);
  if (!head.list) return reportFile && { reportFile, list: undefined };
  const listFile = await loadFile(head.list.sha256);
  return reportFile && listFile && { reportFile, list: { file: listFile, jws: head.list.jws, log: head.list.log } };
}

/** Parses the signed files, so that every view of another instance's snapshot shows exactly what was signed. */
export function parseSnapshot(head: SnapshotHead, files: SnapshotFiles, current: Snapshot | undefined): Snapshot {
  const { reportFile, list } = files;
  const parseFile = ({ body }: PublishedFile) => JSON.parse(body.toString());
  const isListUnchanged = current !== undefined && list?.file === current.list?.file;
  const entries = isListUnchanged ? current.entries : list ? parseFile(list.file).entries : [];
  return { ...getSnapshotFields(head), entries, report: parseFile(reportFile), reportFile, list };
}
