import { toBase64 } from "@exodus/bytes/base64.js";
import { decodeBase64 } from "../log/encoding.ts";
import { areHashesEqual, HASH_BYTES, type TreeHead, verifyConsistency } from "../log/merkle.ts";
import { createTiledTree, type TileReader } from "../log/tiled-tree.ts";
import { getTileId } from "../log/tiles.ts";
import type { LogFinding } from "./evidence-schema.ts";

export type ForkProof = NonNullable<LogFinding["forkProof"]>;

/**
 * Proves that `larger` does not extend `smaller`, from the tiles of `larger`. Resolves to undefined if it does extend
 * it, or if the tiles are not those of `larger`.
 */
export async function proveFork(
  smaller: TreeHead,
  larger: TreeHead,
  readTile: TileReader,
): Promise<ForkProof | undefined> {
  const readLargerTile: TileReader = ({ level, index }) => readTile(getTileId(level, index, larger.size));
  const prefixRootHash =
    smaller.size === larger.size ? larger.rootHash : await createTiledTree(smaller.size, readLargerTile).getRootHash();
  if (areHashesEqual(prefixRootHash, smaller.rootHash)) return undefined;
  const hashes = await createTiledTree(larger.size, readTile).proveConsistency(smaller.size);
  const proof = { prefixRootHash: toBase64(prefixRootHash), hashes: hashes.map((hash) => toBase64(hash)) };
  return verifyForkProof(smaller, larger, proof) ? proof : undefined;
}

/** A failed consistency proof shows nothing, because anyone can make one. A valid proof of another prefix does. */
export function verifyForkProof(smaller: TreeHead, larger: TreeHead, { prefixRootHash, hashes }: ForkProof): boolean {
  const decodeHash = (text: string): Uint8Array => decodeBase64(text, "fork proof", HASH_BYTES);
  const prefix = { size: smaller.size, rootHash: decodeHash(prefixRootHash) };
  return (
    !areHashesEqual(prefix.rootHash, smaller.rootHash) && verifyConsistency(prefix, larger, hashes.map(decodeHash))
  );
}
