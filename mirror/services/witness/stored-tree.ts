import type { LoggedLeaf, SignedCheckpoint } from "../../../discovery/evidence/evidence-schema.ts";
import { parseCheckpointNote } from "../../../discovery/log/checkpoint.ts";
import { areHashesEqual, type TreeHead } from "../../../discovery/log/merkle.ts";
import { formatTlogProof } from "../../../discovery/log/proof-formats.ts";
import { createTiledTree } from "../../../discovery/log/tiled-tree.ts";
import type { Db } from "../../db/types.ts";
import { createStoredTileReader, type UpstreamLogState } from "../../db/witness/upstream-log-repository.ts";

export function getStoredTreeSize({ checkpoint }: UpstreamLogState): number {
  return checkpoint ? parseCheckpointNote(checkpoint.note).size : 0;
}

/** Whether `head` is a prefix of this mirror's copy of upstream's tree. */
export async function isStoredPrefix(db: Db, state: UpstreamLogState, head: TreeHead): Promise<boolean> {
  if (head.size > getStoredTreeSize(state)) return false;
  return areHashesEqual(await createTiledTree(head.size, createStoredTileReader(db)).getRootHash(), head.rootHash);
}

/** Adds the inclusion proof under `checkpoint`, which is computed with no request to upstream. */
export async function proveStoredLeaf(
  db: Db,
  { logKey, note }: SignedCheckpoint,
  { leaf_index: index, leaf, object_body: object }: { leaf_index: number; leaf: string; object_body?: string | null },
): Promise<LoggedLeaf> {
  const proof = await createTiledTree(parseCheckpointNote(note).size, createStoredTileReader(db)).proveInclusion(index);
  return { logKey, leaf, proof: formatTlogProof({ index, proof, checkpoint: note }), object: object ?? undefined };
}
