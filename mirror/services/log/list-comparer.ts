import { createHash, hash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { type ListState, serializeEntry, serializeState } from "../../../discovery/log/list-digest.ts";
import { readEntry } from "../../../discovery/registry/read-entry.ts";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import type { HostObject } from "../../db/log/object-repository.ts";
import { loadListState } from "../../db/log/tree-repository.ts";
import type { Db } from "../../db/types.ts";
import { type Segment, splitIntoSegments } from "../../domain/segments.ts";

export interface ListComparison {
  /** The digest of the new list. */
  digest: string;
  /** The states of the logged list and of the new list. They omit the hosts whose entry is unchanged. */
  before: ListState;
  after: ListState;
  /** The objects of the new and changed entries. */
  objects: HostObject[];
}

/** Compares `entries`, which must be ordered by host, with the logged list, whose digest is `loggedDigest`. */
export type ListComparer = (entries: readonly Entry[], loggedDigest: string | undefined) => Promise<ListComparison>;

/** If the logged list is that of the previous call, only the segments that differ from it are visited. */
export function createListComparer(db: Db): ListComparer {
  const hashesByEntry = new WeakMap<Entry, string | undefined>();
  let previousList: { digest: string; linesBySegment: Map<Segment<Entry>, string> } | undefined;

  function getListState(entries: Segment<Entry>): ListState {
    const state: ListState = new Map();
    for (const entry of entries) {
      const sha256 = hashesByEntry.get(entry);
      if (sha256) state.set(entry.id, sha256);
    }
    return state;
  }

  /** Hashes the entries, and returns the objects of those that differ from `before`. */
  function createChangedObjects(entries: Segment<Entry>, before: ListState): HostObject[] {
    return entries.flatMap((entry) => {
      const loggedHash = before.get(entry.id);
      if (loggedHash && hashesByEntry.get(entry) === loggedHash) return [];
      const object = createHostObject(entry);
      hashesByEntry.set(entry, object?.sha256);
      return object && object.sha256 !== loggedHash ? [object] : [];
    });
  }

  return async (entries, loggedDigest) => {
    const loggedLines = previousList?.digest === loggedDigest ? previousList?.linesBySegment : undefined;
    const segments = new Set(splitIntoSegments(entries, loggedLines?.keys() ?? []));
    const before: ListState = loggedLines ? new Map() : await loadListState(db);
    for (const segment of loggedLines?.keys() ?? []) {
      if (segments.has(segment)) continue;
      for (const [host, sha256] of getListState(segment)) before.set(host, sha256);
      await setImmediate();
    }

    const after: ListState = new Map();
    const objects: HostObject[] = [];
    const linesBySegment = new Map<Segment<Entry>, string>();
    const digest = createHash("sha256");
    for (const segment of segments) {
      let lines = loggedLines?.get(segment);
      if (lines === undefined) {
        objects.push(...createChangedObjects(segment, before));
        const state = getListState(segment);
        for (const [host, sha256] of state) {
          if (before.get(host) === sha256) before.delete(host);
          else after.set(host, sha256);
        }
        lines = serializeState(state);
        await setImmediate();
      }
      linesBySegment.set(segment, lines);
      digest.update(lines);
    }
    previousList = { digest: digest.digest("hex"), linesBySegment };
    return { digest: previousList.digest, before, after, objects };
  };
}

/** Readers hash what `readEntry` returns, so the log must too. */
function createHostObject(entry: Entry): HostObject | undefined {
  const normalizedEntry = readEntry(entry)?.entry;
  if (!normalizedEntry) return undefined;
  const body = serializeEntry(normalizedEntry);
  return { host: entry.id, sha256: hash("sha256", body), body };
}
