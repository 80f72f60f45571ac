import { setImmediate } from "node:timers/promises";
import { createLogFormatError } from "../../../discovery/log/encoding.ts";
import { decodeLeaf } from "../../../discovery/log/leaf.ts";
import { applyLeaf, type ListState } from "../../../discovery/log/list-digest.ts";
import { hashLeaf } from "../../../discovery/log/merkle.ts";
import { computeListDigestInBatches } from "../../../discovery/log/native-list-digest.ts";
import { createTiledTree, type Tile, type TileReader } from "../../../discovery/log/tiled-tree.ts";
import { decodeEntryBundle, getTileId, TILE_WIDTH } from "../../../discovery/log/tiles.ts";
import { decodeText } from "../../../schemas/rules/json.ts";
import type { Db } from "../../db/types.ts";
import {
  createStoredTileReader,
  iterateUpstreamLeaves,
  type UpstreamLeafRow,
  type UpstreamLogRows,
  type UpstreamSnapshotRow,
} from "../../db/witness/upstream-log-repository.ts";

/** Nothing is stored before the root hash is verified, so this limits the memory that upstream can consume. */
const MAX_NEW_LEAF_COUNT = 2_000_000;

export interface ReplayResult extends UpstreamLogRows {
  /** The root hash of the stored leaves followed by the new ones. The rest is valid only if upstream signed it. */
  rootHash: Uint8Array;
  /** The snapshots whose digest is not that of the leaves before them. */
  mismatchedSnapshots: UpstreamSnapshotRow[];
}

/** Downloads the leaves from `oldSize` up to `size`, and computes the rows that they add. Stores nothing. */
export async function replayLeaves(
  { db, fetchTile, now }: { db: Db; fetchTile: TileReader; now: number },
  oldSize: number,
  size: number,
): Promise<ReplayResult> {
  if (size - oldSize > MAX_NEW_LEAF_COUNT) {
    throw createLogFormatError("checkpoint", `it adds more than ${MAX_NEW_LEAF_COUNT} leaves`);
  }
  const listState = await loadListState(db);
  const tree = createTreeBuilder(db, oldSize);
  const leaves = new Map<string, UpstreamLeafRow>();
  const snapshots: UpstreamSnapshotRow[] = [];
  const mismatchedSnapshots: UpstreamSnapshotRow[] = [];

  for (let index = oldSize; index < size; ) {
    const id = getTileId("entries", Math.floor(index / TILE_WIDTH), size);
    const bundle = decodeEntryBundle(await fetchTile(id));
    if (bundle.length < id.width) throw createLogFormatError("entry bundle", `expected ${id.width} entries`);
    const newEntries = bundle.slice(index % TILE_WIDTH, id.width);
    await tree.append(newEntries.map(hashLeaf));
    for (const bytes of newEntries) {
      const row = { leaf_index: index++, leaf: decodeLeafText(bytes) };
      const leaf = decodeLeaf(bytes);
      if (!leaf || leaf.type === "verdict") continue;
      if (leaf.type !== "snapshot") {
        applyLeaf(listState, leaf);
        leaves.set(leaf.host, { ...row, host: leaf.host, object_body: null });
        continue;
      }
      const snapshot = { ...row, digest: leaf.object, seen_at: now };
      snapshots.push(snapshot);
      // Each digest costs a pass over all hosts, so the history from before this mirror's first read is only hashed.
      if (oldSize === 0 && index < size) continue;
      if ((await computeListDigestInBatches(listState)) !== leaf.object) mismatchedSnapshots.push(snapshot);
      await setImmediate();
    }
  }
  return { ...(await tree.finish()), leaves: [...leaves.values()], snapshots, mismatchedSnapshots };
}

/** A leaf is stored as text. If that text had another hash, upstream could make the evidence unverifiable. */
function decodeLeafText(bytes: Uint8Array): string {
  const text = decodeText(bytes);
  if (Buffer.from(text).equals(bytes)) return text;
  throw createLogFormatError("leaf", "expected UTF-8 with no byte-order mark");
}

async function loadListState(db: Db): Promise<ListState> {
  const listState: ListState = new Map();
  for await (const rows of iterateUpstreamLeaves(db)) {
    for (const { leaf } of rows) applyLeaf(listState, JSON.parse(leaf));
  }
  return listState;
}

/** Extends the stored tree in memory. */
function createTreeBuilder(db: Db, storedSize: number) {
  const readStoredTile = createStoredTileReader(db);
  const tiles = new Map<string, Tile>();
  const readTile: TileReader = async (id) => tiles.get(`${id.level}/${id.index}`)?.data ?? readStoredTile(id);
  let size = storedSize;
  return {
    async append(leafHashes: Uint8Array[]): Promise<void> {
      const appended = await createTiledTree(size, readTile).append(leafHashes);
      for (const tile of appended.tiles) tiles.set(`${tile.id.level}/${tile.id.index}`, tile);
      size += leafHashes.length;
    },
    finish: async () => ({ tiles: [...tiles.values()], rootHash: await createTiledTree(size, readTile).getRootHash() }),
  };
}
