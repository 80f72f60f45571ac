import { hash } from "node:crypto";
import pLimit from "p-limit";
import type { Leaf } from "../../../discovery/log/leaf.ts";
import { serializeEntry } from "../../../discovery/log/list-digest.ts";
import { readEntry } from "../../../discovery/registry/read-entry.ts";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { tryParseJson } from "../../../util/try-parse-json.ts";
import type { Db } from "../../db/types.ts";
import { saveUpstreamLeaves, type UpstreamLeafRow } from "../../db/witness/upstream-log-repository.ts";
import type { LogAuditContext } from "./log-findings.ts";

const CONCURRENT_REQUEST_COUNT = 4;

function parseLeafRow({ leaf }: UpstreamLeafRow): Leaf {
  return JSON.parse(leaf);
}

export function isDelistingRow(row: UpstreamLeafRow): boolean {
  return ["withdrawn", "removed"].includes(parseLeafRow(row).type);
}

/** Undefined unless the row's object is known and is an entry of the row's host. */
export function readLoggedEntry({ host, object_body: body }: UpstreamLeafRow): Entry | undefined {
  const entry = body === null ? undefined : readEntry(tryParseJson(body))?.entry;
  return entry?.id === host ? entry : undefined;
}

/** Downloads and stores the objects that `rows` lack. An object that is unavailable stays null. */
export async function fetchMissingObjects(
  { store, logClient }: LogAuditContext,
  rows: UpstreamLeafRow[],
): Promise<UpstreamLeafRow[]> {
  let hasRequestFailed = false;
  const completedRows = await pLimit(CONCURRENT_REQUEST_COUNT).map(rows, async (row) => {
    const { object } = parseLeafRow(row);
    if (!object || row.object_body !== null || hasRequestFailed) return row;
    const body = await logClient.fetchObject(object).catch((error) => {
      if (!(error instanceof IstoError)) throw error;
      hasRequestFailed = true;
    });
    // Neither engine stores NUL in text, and it is not valid in JSON.
    return body && !body.includes("\0") ? { ...row, object_body: body } : row;
  });
  await saveUpstreamLeaves(
    store.db,
    completedRows.filter((row, index) => row !== rows[index]),
  );
  return completedRows;
}

/** Derives the objects that `rows` lack from a list, because upstream could withhold them once they are evidence. */
export function saveEntryObjects(db: Db, rows: UpstreamLeafRow[], entriesByHost: Map<string, Entry>): Promise<void> {
  const completedRows = rows.flatMap((row) => {
    const entry = row.object_body === null ? entriesByHost.get(row.host) : undefined;
    const body = entry && serializeEntry(entry);
    return body && hash("sha256", body) === parseLeafRow(row).object ? { ...row, object_body: body } : [];
  });
  return saveUpstreamLeaves(db, completedRows);
}
