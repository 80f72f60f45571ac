import type { Leaf } from "../../../discovery/log/leaf.ts";
import type { Db } from "../types.ts";

export interface HistoryItem {
  index: number;
  leaf: Exclude<Leaf, { type: "snapshot" }>;
  /** The object's JSON. Undefined if the leaf has no object, or if it was deleted. */
  objectBody: string | undefined;
}

export interface HistoryQuery {
  /** Without it, the leaves of all hosts. */
  host?: string | undefined;
  /** Only leaves with a lower index. */
  beforeIndex?: number | undefined;
  types?: HistoryItem["leaf"]["type"][] | undefined;
  limit: number;
}

/** The leaves about hosts with their objects, newest first. Snapshot leaves are omitted. */
export async function listHistory(db: Db, { host, beforeIndex, types, limit }: HistoryQuery): Promise<HistoryItem[]> {
  let query = db
    .selectFrom("log_leaves")
    .leftJoin("log_objects", "log_objects.sha256", "log_leaves.object")
    .select(["leaf_index", "leaf", "body"])
    .where("type", "!=", "snapshot");
  if (host !== undefined) query = query.where("log_leaves.host", "=", host);
  if (beforeIndex !== undefined) query = query.where("leaf_index", "<", beforeIndex);
  if (types) query = query.where("type", "in", types);
  const rows = await query.orderBy("leaf_index", "desc").limit(limit).execute();
  return rows.map((row) => ({ index: row.leaf_index, leaf: JSON.parse(row.leaf), objectBody: row.body ?? undefined }));
}
