import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes } from "@noble/hashes/utils.js";
import { createLogFormatError } from "./encoding.ts";
import {
  HASH_BYTES,
  hashChildren,
  type LeafRange,
  listConsistencyRanges,
  listInclusionRanges,
  splitRange,
} from "./merkle.ts";
import { formatTilePath, getTileId, TILE_WIDTH, type TileId } from "./tiles.ts";

/** Resolves to the hashes of a tile. It may have more than `id.width`, because tiles only grow. */
export type TileReader = (id: TileId) => Promise<Uint8Array>;

export interface Tile {
  id: TileId;
  data: Uint8Array;
}

/**
 * Computes hashes and proofs of a Merkle tree from its tiles, reading a number of tiles that is logarithmic in its
 * size. The tiles are not authenticated: verify each result against a signed root hash.
 */
export interface TiledTree {
  getRootHash(): Promise<Uint8Array>;
  proveInclusion(index: number): Promise<Uint8Array[]>;
  /** The proof is empty if `oldSize` is 0. */
  proveConsistency(oldSize: number): Promise<Uint8Array[]>;
  /** Returns the tiles that appending `leafHashes` creates or extends, and the tree that results. */
  append(leafHashes: Uint8Array[]): Promise<{ tiles: Tile[]; tree: TiledTree }>;
}

export function createTiledTree(size: number, readTile: TileReader): TiledTree {
  const tileCache = new Map<string, Promise<Uint8Array>>();
  // The root hash and a proof need mostly the same subtrees.
  const subtreeHashes = new Map<string, Promise<Uint8Array>>();
  const allLeaves = { start: 0, end: size };

  async function readHashes(level: number, index: number): Promise<Uint8Array> {
    const id = getTileId(level, index, size);
    if (id.width === 0) return new Uint8Array();
    const path = formatTilePath(id);
    const pendingData = tileCache.get(path) ?? readTile(id);
    tileCache.set(path, pendingData);
    const [data, expectedBytes] = [await pendingData, id.width * HASH_BYTES];
    if (data.length >= expectedBytes) return data.subarray(0, expectedBytes);
    throw createLogFormatError(path, `expected ${expectedBytes} bytes, received ${data.length}`);
  }

  function hashRange(range: LeafRange): Promise<Uint8Array> {
    const key = `${range.start} ${range.end}`;
    const pendingHash = subtreeHashes.get(key) ?? computeRangeHash(range);
    subtreeHashes.set(key, pendingHash);
    return pendingHash;
  }

  async function computeRangeHash(range: LeafRange): Promise<Uint8Array> {
    const leafCount = range.end - range.start;
    const [left, right] = splitRange(range);
    if (leafCount > 1 && right.end - right.start < left.end - left.start) {
      return hashChildren(...(await Promise.all([hashRange(left), hashRange(right)])));
    }
    let level = 0;
    while (TILE_WIDTH ** (level + 1) <= leafCount) level++;
    const leavesPerHash = TILE_WIDTH ** level;
    // `leafCount` is a power of two and divides `range.start`, so these hashes are in one tile.
    const hashIndex = range.start / leavesPerHash;
    const hashes = await readHashes(level, Math.floor(hashIndex / TILE_WIDTH));
    const start = hashIndex % TILE_WIDTH;
    return combineHashes(hashes, { start, end: start + leafCount / leavesPerHash });
  }

  async function append(leafHashes: Uint8Array[]): Promise<{ tiles: Tile[]; tree: TiledTree }> {
    const tiles = new Map<string, Tile>();
    for (let level = 0, newHashes = leafHashes; newHashes.length > 0; level++) {
      const parentHashes: Uint8Array[] = [];
      for (let index = Math.floor(size / TILE_WIDTH ** (level + 1)), offset = 0; offset < newHashes.length; index++) {
        const existing = await readHashes(level, index);
        const added = newHashes.slice(offset, offset + TILE_WIDTH - existing.length / HASH_BYTES);
        offset += added.length;
        const data = concatBytes(existing, ...added);
        const id = { level, index, width: data.length / HASH_BYTES };
        tiles.set(formatTilePath(id), { id, data });
        if (id.width === TILE_WIDTH) parentHashes.push(combineHashes(data, { start: 0, end: TILE_WIDTH }));
      }
      newHashes = parentHashes;
    }
    const readNewTile: TileReader = async (id) => tiles.get(formatTilePath(id))?.data ?? readTile(id);
    return { tiles: [...tiles.values()], tree: createTiledTree(size + leafHashes.length, readNewTile) };
  }

  return {
    getRootHash: async () => (size === 0 ? sha256(new Uint8Array()) : hashRange(allLeaves)),
    async proveInclusion(index) {
      if (index >= size) throw new RangeError(`Leaf index ${index} is outside a tree of size ${size}.`);
      return Promise.all(listInclusionRanges(index, allLeaves).map(hashRange));
    },
    async proveConsistency(oldSize) {
      if (oldSize > size) throw new RangeError(`oldSize ${oldSize} exceeds the tree size ${size}.`);
      return oldSize === 0 ? [] : Promise.all(listConsistencyRanges(oldSize, allLeaves).map(hashRange));
    },
    append,
  };
}

/** The root hash over a range of the concatenated `hashes`. */
function combineHashes(hashes: Uint8Array, range: LeafRange): Uint8Array {
  if (range.end - range.start === 1) return hashes.subarray(range.start * HASH_BYTES, range.end * HASH_BYTES);
  const [left, right] = splitRange(range);
  return hashChildren(combineHashes(hashes, left), combineHashes(hashes, right));
}
