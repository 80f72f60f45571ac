import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, it } from "vitest";
import { verifyConsistency, verifyInclusion } from "../../../../discovery/log/merkle.ts";
import { createTiledTree } from "../../../../discovery/log/tiled-tree.ts";

const computeSha256 = (...parts) => new Uint8Array(createHash("sha256").update(Buffer.concat(parts)).digest());
const leafHashes = Array.from({ length: 70_000 }, (_, index) => computeSha256(Buffer.from(`\0leaf ${index}`)));

/** An independent implementation of the tree hash: combines pairs level by level, and promotes an odd node. */
function computeRootHash(size) {
  let nodes = leafHashes.slice(0, size);
  while (nodes.length > 1) {
    nodes = Array.from({ length: Math.ceil(nodes.length / 2) }, (_, index) => {
      const [left, right] = [nodes[2 * index], nodes[2 * index + 1]];
      return right ? computeSha256(Buffer.of(1), left, right) : left;
    });
  }
  return nodes[0] ?? computeSha256();
}

function createMemoryLog() {
  const tiles = new Map();
  const log = {
    tiles,
    size: 0,
    readCount: 0,
    openTree: (size = log.size) =>
      createTiledTree(size, async ({ level, index }) => {
        log.readCount++;
        return tiles.get(`${level}/${index}`).data;
      }),
    async growTo(size) {
      const result = await log.openTree().append(leafHashes.slice(log.size, size));
      const rootHash = await result.tree.getRootHash();
      for (const tile of result.tiles) tiles.set(`${tile.id.level}/${tile.id.index}`, tile);
      log.size = size;
      return { size, rootHash };
    },
  };
  return log;
}

it("any sequence of appends gives the RFC 6962 root, and proofs that verify against each earlier head", async () => {
  const size = fc.oneof(fc.integer({ min: 1, max: 800 }), fc.constantFrom(1, 255, 256, 257, 512));
  const property = fc.asyncProperty(fc.array(size, { minLength: 1, maxLength: 4 }), fc.nat(), async (sizes, seed) => {
    const log = createMemoryLog();
    const heads = [];
    for (const size of sizes.toSorted((a, b) => a - b)) heads.push(await log.growTo(size));
    for (const head of heads) {
      const index = seed % head.size;
      expect(head.rootHash).toEqual(computeRootHash(head.size));
      const inclusionProof = await log.openTree(head.size).proveInclusion(index);
      expect(verifyInclusion(leafHashes[index], index, head, inclusionProof)).toBe(true);
      expect(verifyInclusion(leafHashes[index + 1], index, head, inclusionProof)).toBe(false);
      expect(verifyConsistency(head, heads.at(-1), await log.openTree().proveConsistency(head.size))).toBe(true);
    }
  });
  await fc.assert(property, { numRuns: 25 });
});

it("a tree of 70,000 leaves has three levels of tiles, and an append reads only the partial ones", async () => {
  const log = createMemoryLog();
  const oldHead = await log.growTo(65_535);
  await log.growTo(69_999);
  log.readCount = 0;
  const head = await log.growTo(70_000);
  expect(log.readCount).toBe(3);
  expect(head.rootHash).toEqual(computeRootHash(70_000));
  expect([...log.tiles.values()].map(({ id }) => id).filter(({ width }) => width < 256)).toEqual(
    expect.arrayContaining([
      { level: 0, index: 273, width: 112 },
      { level: 1, index: 1, width: 17 },
      { level: 2, index: 0, width: 1 },
    ]),
  );
  expect(verifyConsistency(oldHead, head, await log.openTree().proveConsistency(oldHead.size))).toBe(true);
});

it("the empty tree has the hash of no bytes", async () => {
  expect(await createMemoryLog().openTree().getRootHash()).toEqual(computeRootHash(0));
});

it("rejects a truncated tile by its path", async () => {
  const tree = createTiledTree(3, async () => new Uint8Array(64));
  await expect(tree.getRootHash()).rejects.toThrow("tile/0/000.p/3: expected 96 bytes, received 64");
});
