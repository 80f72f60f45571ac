import { setImmediate } from "node:timers/promises";
import { type Leaf, serializeLeaf } from "../../../discovery/log/leaf.ts";
import type { ListState } from "../../../discovery/log/list-digest.ts";
import { createTiledTree, type Tile, type TiledTree } from "../../../discovery/log/tiled-tree.ts";
import { TILE_WIDTH, type TileId } from "../../../discovery/log/tiles.ts";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import { MAX_BATCH_SIZE } from "../host-table.ts";
import type { Db } from "../types.ts";
import { deleteHostObjects, type HostObject, saveLogObjects } from "./object-repository.ts";
import { deleteQueuedVerdicts } from "./verdict-queue.ts";

/** What one snapshot adds to the log. */
export interface LogAppend {
  firstIndex: number;
  leaves: Leaf[];
  objects: HostObject[];
  tiles: Tile[];
  /** The position of the last queued verdict that is among `leaves`. */
  lastQueuePosition: number | undefined;
}

/** Must run in the transaction that commits the snapshot. The primary key rejects a second leaf at any index. */
export async function saveLogAppend(transaction: Db, append: LogAppend): Promise<void> {
  const { firstIndex, leaves, objects, tiles, lastQueuePosition } = append;
  for await (const batch of iterateInBatches(objects, MAX_BATCH_SIZE)) await saveLogObjects(transaction, batch);
  let nextIndex = firstIndex;
  for await (const batch of iterateInBatches(leaves, MAX_BATCH_SIZE)) {
    await saveLeaves(transaction, nextIndex, batch);
    nextIndex += batch.length;
  }
  for (const tile of tiles) await saveTile(transaction, tile);
  if (lastQueuePosition !== undefined) await deleteQueuedVerdicts(transaction, lastQueuePosition);
  for (const { type, host } of leaves) if (type === "withdrawn") await deleteHostObjects(transaction, host);
}

/** Undefined if the log is empty. The last leaf is always a snapshot. */
export async function findLastLeaf(db: Db): Promise<{ index: number; leaf: Leaf } | undefined> {
  const row = await db.selectFrom("log_leaves").selectAll().orderBy("leaf_index", "desc").limit(1).executeTakeFirst();
  return row && { index: row.leaf_index, leaf: JSON.parse(row.leaf) };
}

/** The tree of the first `size` leaves. */
export function openStoredTree(db: Db, size: number): TiledTree {
  return createTiledTree(size, (id) => loadTileHashes(db, id));
}

/** Every hash of the tile, which may be more than `id.width`. */
export async function loadTileHashes(db: Db, { level, index }: TileId): Promise<Uint8Array> {
  const query = db.selectFrom("log_tiles").select("hashes").where("level", "=", Number(level));
  return (await query.where("tile_index", "=", index).executeTakeFirstOrThrow()).hashes;
}

export async function loadBundleLeaves(db: Db, { index, width }: TileId): Promise<Uint8Array[]> {
  const rows = await db
    .selectFrom("log_leaves")
    .select("leaf")
    .where("leaf_index", ">=", index * TILE_WIDTH)
    .where("leaf_index", "<", index * TILE_WIDTH + width)
    .orderBy("leaf_index")
    .execute();
  return rows.map(({ leaf }) => Buffer.from(leaf));
}

/** The result of replaying every leaf. */
export async function loadListState(db: Db): Promise<ListState> {
  const state: ListState = new Map();
  const query = db.selectFrom("log_hosts").selectAll().orderBy("host").limit(MAX_BATCH_SIZE);
  for (let cursor: string | undefined = ""; cursor !== undefined; await setImmediate()) {
    const rows: { host: string; entry_object: string | null }[] = await query.where("host", ">", cursor).execute();
    for (const { host, entry_object: object } of rows) if (object !== null) state.set(host, object);
    cursor = rows[MAX_BATCH_SIZE - 1]?.host;
  }
  return state;
}

/** Those of `hosts` that the operator removed after they were last listed. */
export async function findRemovedHosts(db: Db, hosts: string[]): Promise<Set<string>> {
  const removedHosts = new Set<string>();
  const query = db.selectFrom("log_hosts").select("host").where("entry_object", "is", null);
  for await (const batch of iterateInBatches(hosts, MAX_BATCH_SIZE)) {
    for (const { host } of await query.where("host", "in", batch).execute()) removedHosts.add(host);
  }
  return removedHosts;
}

async function saveLeaves(db: Db, firstIndex: number, leaves: Leaf[]): Promise<void> {
  const leafRows = leaves.map((leaf, offset) => ({
    leaf_index: firstIndex + offset,
    type: leaf.type,
    host: leaf.host ?? null,
    object: leaf.object ?? null,
    leaf: serializeLeaf(leaf),
  }));
  await db.insertInto("log_leaves").values(leafRows).execute();

  const listChanges = leaves.filter((leaf) => leaf.type !== "snapshot").filter(({ type }) => type !== "verdict");
  const changedHosts = listChanges.map(({ host }) => host);
  const hostRows = listChanges.flatMap(({ type, host, object }) =>
    object ? [{ host, entry_object: type === "removed" ? null : object }] : [],
  );
  if (changedHosts.length > 0) await db.deleteFrom("log_hosts").where("host", "in", changedHosts).execute();
  if (hostRows.length > 0) await db.insertInto("log_hosts").values(hostRows).execute();
}

async function saveTile(db: Db, { id, data }: Tile): Promise<void> {
  const hashes = Buffer.from(data);
  await db
    .insertInto("log_tiles")
    .values({ level: Number(id.level), tile_index: id.index, hashes })
    .onConflict((conflict) => conflict.columns(["level", "tile_index"]).doUpdateSet({ hashes }))
    .execute();
}
