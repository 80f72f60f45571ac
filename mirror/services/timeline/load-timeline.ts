import { hashText } from "../../../discovery/log/leaf.ts";
import { parseRemovalClass } from "../../../discovery/log/removal-object.ts";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import type { HostReport } from "../../../schemas/json/generated/report.ts";
import type { RemovalClass } from "../../../schemas/rules/removal-class.ts";
import { type HistoryItem, listHistory } from "../../db/log/history-repository.ts";
import type { Db } from "../../db/types.ts";
import { diffEntries, type FieldChange } from "../../domain/entry-diff.ts";

export type LoggedVerdict = Omit<HostReport, "id" | "since">;

/** The optional fields come from objects, which may have been deleted. */
type EventDetails =
  | { type: "listed" | "reinstated"; entry?: Entry | undefined }
  | { type: "changed"; changes?: FieldChange[] | undefined }
  | { type: "withdrawn" }
  | { type: "removed"; isByOperator: boolean; removalClass?: RemovalClass | undefined }
  | { type: "verdict"; report?: LoggedVerdict | undefined };

export type TimelineEvent = EventDetails & {
  /** The leaf's index in the log. */
  index: number;
  /** A hash of the leaf. Unlike `index`, it is not reused after a restore. */
  id: string;
  host: string;
  time: string;
};

export interface TimelineQuery {
  /** Without it, the events of all hosts. */
  host?: string | undefined;
  beforeIndex?: number | undefined;
  limit: number;
}

export interface Timeline {
  /** Newest first. */
  events: TimelineEvent[];
  /** The `beforeIndex` of the next page, if there are older events. */
  nextBeforeIndex?: number | undefined;
}

/** Runs one indexed query for the page, and one for the previous entry of each change. */
export async function loadTimeline(db: Db, query: TimelineQuery): Promise<Timeline> {
  const items = await listHistory(db, { ...query, limit: query.limit + 1 });
  const events: TimelineEvent[] = [];
  // Sequential, so that one request occupies one database connection.
  for (const item of items.slice(0, query.limit)) {
    const { index, leaf } = item;
    const id = hashText(JSON.stringify(leaf));
    events.push({ index, id, host: leaf.host, time: leaf.time, ...(await loadEventDetails(db, item)) });
  }
  return { events, nextBeforeIndex: items.length > query.limit ? events.at(-1)?.index : undefined };
}

async function loadEventDetails(db: Db, item: HistoryItem): Promise<EventDetails> {
  const { leaf, objectBody } = item;
  switch (leaf.type) {
    case "listed":
    case "reinstated":
      return { type: leaf.type, entry: parseObject<Entry>(item) };
    case "changed":
      return { type: "changed", changes: await loadChanges(db, item) };
    case "withdrawn":
      return { type: "withdrawn" };
    case "removed": {
      const removalClass = objectBody === undefined ? undefined : parseRemovalClass(objectBody);
      return { type: "removed", isByOperator: leaf.object !== undefined, removalClass };
    }
    case "verdict":
      return { type: "verdict", report: parseObject<LoggedVerdict>(item) };
  }
}

async function loadChanges(db: Db, item: HistoryItem): Promise<FieldChange[] | undefined> {
  const [previousItem] = await listHistory(db, {
    host: item.leaf.host,
    beforeIndex: item.index,
    types: ["listed", "changed", "reinstated"],
    limit: 1,
  });
  const [before, after] = [parseObject<Entry>(previousItem), parseObject<Entry>(item)];
  return before && after && diffEntries(before, after);
}

/** This server wrote the object, so it needs no validation. */
function parseObject<Value>(item: HistoryItem | undefined): Value | undefined {
  return item?.objectBody === undefined ? undefined : JSON.parse(item.objectBody);
}
