// Merkle trees and proofs as defined in RFC 6962, section 2.1.
import { sha256 } from "@noble/hashes/sha2.js";

export const HASH_BYTES = 32;

export interface TreeHead {
  size: number;
  rootHash: Uint8Array;
}

/** The subtree over the leaves from `start` up to, but excluding, `end`. */
export interface LeafRange {
  start: number;
  end: number;
}

// The prefixes stop a leaf from being presented as an interior node.
const LEAF_PREFIX = Uint8Array.of(0);
const NODE_PREFIX = Uint8Array.of(1);

export function hashLeaf(leaf: Uint8Array): Uint8Array {
  return sha256.create().update(LEAF_PREFIX).update(leaf).digest();
}

export function hashChildren(left: Uint8Array, right: Uint8Array): Uint8Array {
  return sha256.create().update(NODE_PREFIX).update(left).update(right).digest();
}

export function areHashesEqual(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

/** Splits a range of two or more leaves so that the left part is the largest possible power of two. */
export function splitRange({ start, end }: LeafRange): [LeafRange, LeafRange] {
  let leftSize = 1;
  while (leftSize * 2 < end - start) leftSize *= 2;
  return [
    { start, end: start + leftSize },
    { start: start + leftSize, end },
  ];
}

/** The subtrees whose hashes form the inclusion proof of leaf `index`, from its sibling up to the root's child. */
export function listInclusionRanges(index: number, tree: LeafRange): LeafRange[] {
  if (tree.end - tree.start === 1) return [];
  const [left, right] = splitRange(tree);
  return index < left.end ? [...listInclusionRanges(index, left), right] : [...listInclusionRanges(index, right), left];
}

/** The subtrees whose hashes prove that the first `oldSize` leaves are a prefix of `tree`, from the lowest up. */
export function listConsistencyRanges(oldSize: number, tree: LeafRange): LeafRange[] {
  // The verifier already has the hash of the old tree itself.
  if (tree.end === oldSize) return tree.start === 0 ? [] : [tree];
  const [left, right] = splitRange(tree);
  return oldSize <= left.end
    ? [...listConsistencyRanges(oldSize, left), right]
    : [...listConsistencyRanges(oldSize, right), left];
}

export function verifyInclusion(leafHash: Uint8Array, index: number, head: TreeHead, proof: Uint8Array[]): boolean {
  if (index >= head.size || leafHash.length !== HASH_BYTES) return false;
  const steps = pairWithRanges(proof, listInclusionRanges(index, { start: 0, end: head.size }));
  const rootHash = steps?.reduce(
    (node, { start, hash }) => (start > index ? hashChildren(node, hash) : hashChildren(hash, node)),
    leafHash,
  );
  return rootHash !== undefined && areHashesEqual(rootHash, head.rootHash);
}

/** Whether `head` extends `oldHead`. RFC 6962 defines no proof from the empty tree, so that is `false`. */
export function verifyConsistency(oldHead: TreeHead, head: TreeHead, proof: Uint8Array[]): boolean {
  if (oldHead.size === 0 || oldHead.size > head.size) return false;
  const steps = pairWithRanges(proof, listConsistencyRanges(oldHead.size, { start: 0, end: head.size }));
  if (!steps) return false;
  let oldNode = (steps[0]?.end === oldHead.size && steps.shift()?.hash) || oldHead.rootHash;
  let newNode = oldNode;
  for (const { start, hash } of steps) {
    if (start >= oldHead.size) newNode = hashChildren(newNode, hash);
    else [oldNode, newNode] = [hashChildren(hash, oldNode), hashChildren(hash, newNode)];
  }
  return areHashesEqual(oldNode, oldHead.rootHash) && areHashesEqual(newNode, head.rootHash);
}

/** Returns `undefined` unless `proof` has exactly one full-length hash for each range. */
function pairWithRanges(proof: Uint8Array[], ranges: LeafRange[]): (LeafRange & { hash: Uint8Array })[] | undefined {
  if (proof.length !== ranges.length || proof.some((hash) => hash.length !== HASH_BYTES)) return undefined;
  return ranges.map((range, index) => ({ ...range, hash: proof[index] as Uint8Array }));
}
