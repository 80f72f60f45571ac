import { setImmediate } from "node:timers/promises";
import type { SignedCheckpoint } from "../../../discovery/evidence/evidence-schema.ts";
import type { Tile, TileReader } from "../../../discovery/log/tiled-tree.ts";
import { defineStoredDocument } from "../documents.ts";
import { MAX_BATCH_SIZE } from "../host-table.ts";
import type { Db } from "../types.ts";
import type { WitnessTables } from "./tables.ts";

export type UpstreamLeafRow = WitnessTables["upstream_leaves"];
export type UpstreamSnapshotRow = WitnessTables["upstream_snapshots"];

/** The log that this mirror follows and cosigns. Only the holder of the sync lease writes it. */
export interface UpstreamLogState {
  upstreamUrl: string;
  /** The trusted vkey. Its name is the log's origin. */
  logKey: string;
  /** The vkey of another origin that upstream announces, or null if it announces none, until the operator accepts. */
  pendingLogKey?: string | null;
  /** The checkpoint of the stored tree. */
  checkpoint?: SignedCheckpoint;
  /** The cosigned tree is not the stored one, so this mirror cannot audit what it would cosign. */
  isCosigningSuspended?: boolean;
}

export interface UpstreamLogRows {
  tiles: Tile[];
  leaves: UpstreamLeafRow[];
  snapshots: UpstreamSnapshotRow[];
}

export const storedUpstreamLog = defineStoredDocument<UpstreamLogState>("upstream-log");

export function createStoredTileReader(db: Db): TileReader {
  return async ({ level, index }) => {
    const query = db.selectFrom("upstream_tiles").select("hashes").where("level", "=", Number(level));
    return (await query.where("tile_index", "=", index).executeTakeFirstOrThrow()).hashes;
  };
}

export async function saveUpstreamLogRows(db: Db, { tiles, leaves, snapshots }: UpstreamLogRows): Promise<void> {
  for (const { id, data: hashes } of tiles) {
    await db
      .insertInto("upstream_tiles")
      .values({ level: Number(id.level), tile_index: id.index, hashes })
      .onConflict((conflict) => conflict.columns(["level", "tile_index"]).doUpdateSet({ hashes }))
      .execute();
  }
  await saveUpstreamLeaves(db, leaves);
  await writeInBatches(snapshots, (rows) => db.insertInto("upstream_snapshots").values(rows).execute());
}

export function saveUpstreamLeaves(db: Db, leaves: UpstreamLeafRow[]): Promise<void> {
  return writeInBatches(leaves, (rows) =>
    db
      .insertInto("upstream_leaves")
      .values(rows)
      .onConflict((conflict) =>
        conflict.column("host").doUpdateSet(({ ref }) => ({
          leaf_index: ref("excluded.leaf_index"),
          leaf: ref("excluded.leaf"),
          object_body: ref("excluded.object_body"),
        })),
      )
      .execute(),
  );
}

/** Yields batches of each host's last leaf, if its index is at least `startIndex`, in log order. */
export async function* iterateUpstreamLeaves(db: Db, startIndex = 0): AsyncGenerator<UpstreamLeafRow[]> {
  const query = db.selectFrom("upstream_leaves").selectAll().orderBy("leaf_index").limit(MAX_BATCH_SIZE);
  for (let lastIndex = startIndex - 1; ; await setImmediate()) {
    const rows = await query.where("leaf_index", ">", lastIndex).execute();
    yield rows;
    if (rows.length < MAX_BATCH_SIZE) return;
    lastIndex = rows.at(-1)?.leaf_index ?? lastIndex;
  }
}

export function findUpstreamLeaf(db: Db, host: string): Promise<UpstreamLeafRow | undefined> {
  return db.selectFrom("upstream_leaves").selectAll().where("host", "=", host).executeTakeFirst();
}

/** The last snapshot, or the last one with `digest`. */
export function findLastSnapshot(db: Db, digest?: string): Promise<UpstreamSnapshotRow | undefined> {
  const query = db.selectFrom("upstream_snapshots").selectAll().orderBy("leaf_index", "desc").limit(1);
  return (digest === undefined ? query : query.where("digest", "=", digest)).executeTakeFirst();
}

/** The first snapshot that is not in the tree of `treeSize` leaves. */
export function findSupersedingSnapshot(db: Db, treeSize: number): Promise<UpstreamSnapshotRow | undefined> {
  const query = db.selectFrom("upstream_snapshots").selectAll().where("leaf_index", ">=", treeSize);
  return query.orderBy("leaf_index").limit(1).executeTakeFirst();
}

/** Deletes the followed log. Cosigned checkpoints and evidence remain. */
export async function deleteUpstreamLog(transaction: Db): Promise<void> {
  const tables = ["upstream_tiles", "upstream_leaves", "upstream_snapshots", "refused_checkpoints"] as const;
  for (const table of tables) await transaction.deleteFrom(table).execute();
  await storedUpstreamLog.delete(transaction);
}

async function writeInBatches<Row>(rows: Row[], writeBatch: (batch: Row[]) => Promise<unknown>): Promise<void> {
  for (let offset = 0; offset < rows.length; offset += MAX_BATCH_SIZE) {
    await writeBatch(rows.slice(offset, offset + MAX_BATCH_SIZE));
    await setImmediate();
  }
}
