import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { verifyConsistency, verifyInclusion } from "../../../../discovery/log/merkle.ts";
import { describeWith, findSharedPath } from "../../../support/prerequisites.ts";

const vectorDirectory = findSharedPath("tlog/vectors");
const decodeBase64 = (text) => Buffer.from(text, "base64");

function readVectors(name) {
  const lines = readFileSync(join(vectorDirectory, name), "utf8").trim().split("\n");
  return lines
    .map((line) => JSON.parse(line))
    .map((vector) => ({ ...vector, proof: vector.proof?.map(decodeBase64) ?? [] }));
}

describeWith({ "the RFC 6962 vectors": vectorDirectory }, "the proof vectors of transparency-dev/merkle", () => {
  it("all 196 have the expected result", () => {
    const results = [
      ...readVectors("inclusion.jsonl").map((vector) => {
        const head = { size: vector.treeSize, rootHash: decodeBase64(vector.root) };
        return {
          ...vector,
          isValid: verifyInclusion(decodeBase64(vector.leafHash), vector.leafIdx, head, vector.proof),
        };
      }),
      ...readVectors("consistency.jsonl").map((vector) => {
        const oldHead = { size: vector.size1, rootHash: decodeBase64(vector.root1) };
        const head = { size: vector.size2, rootHash: decodeBase64(vector.root2) };
        return { ...vector, isValid: verifyConsistency(oldHead, head, vector.proof) };
      }),
    ];
    expect(results).toHaveLength(196);
    expect(results.filter(({ isValid, wantErr }) => isValid === wantErr).map(({ desc }) => desc)).toEqual([]);
  });
});
