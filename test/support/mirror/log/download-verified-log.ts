import { expect } from "vitest";
import { isSignedByLog, parseCheckpointNote } from "../../../../discovery/log/checkpoint.ts";
import { decodeLeaf } from "../../../../discovery/log/leaf.ts";
import { applyLeaf, computeListDigest } from "../../../../discovery/log/list-digest.ts";
import { hashLeaf } from "../../../../discovery/log/merkle.ts";
import { createTiledTree } from "../../../../discovery/log/tiled-tree.ts";
import { decodeEntryBundle, formatTilePath, getTileId, TILE_WIDTH } from "../../../../discovery/log/tiles.ts";
import { parseVerifierKey } from "../../../../discovery/log/verifier-key.ts";

/**
 * Downloads a registry's whole log, and expects a valid signature, a root hash that both the leaves and the tiles
 * produce, the replayed digest in every snapshot leaf, and the leaves of `previousLog` as its prefix.
 */
export async function downloadVerifiedLog(registry, previousLog = undefined) {
  const fetchTile = async (id) =>
    new Uint8Array(await (await registry.get(`/log/${formatTilePath(id)}`)).arrayBuffer());
  const { logKey } = (await registry.callAdmin("log-key")).body;
  const note = parseCheckpointNote(await (await registry.get("/log/checkpoint")).text());
  expect(await isSignedByLog(note, parseVerifierKey(logKey))).toBe(true);

  const encodedLeaves = [];
  for (let index = 0; index * TILE_WIDTH < note.size; index++) {
    encodedLeaves.push(...decodeEntryBundle(await fetchTile(getTileId("entries", index, note.size))));
  }
  const { tree } = await createTiledTree(0, undefined).append(encodedLeaves.map(hashLeaf));
  expect(await tree.getRootHash()).toEqual(note.rootHash);
  expect(await createTiledTree(note.size, fetchTile).getRootHash()).toEqual(note.rootHash);

  const leaves = encodedLeaves.map(decodeLeaf);
  const state = new Map();
  for (const leaf of leaves) {
    applyLeaf(state, leaf);
    if (leaf.type === "snapshot") expect(leaf.object).toBe(computeListDigest(state));
  }
  expect(leaves.at(-1).type).toBe("snapshot");
  if (previousLog) expect(leaves.slice(0, previousLog.leaves.length)).toEqual(previousLog.leaves);
  return {
    logKey,
    origin: note.origin,
    leaves,
    hosts: [...state.keys()].sort(),
    getLeafTypes: (host) => leaves.filter((leaf) => leaf.host === host).map(({ type }) => type),
  };
}
