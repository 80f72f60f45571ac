import { generateKeyPairSync } from "node:crypto";
import { describe, expect, it } from "vitest";
import { formatEvidence } from "../../../../cli/registry/format-evidence.ts";
import { parseEvidenceFile, signEvidence } from "../../../../discovery/evidence/evidence-file.ts";
import { assertUpstreamKeysMatch, verifyEvidence } from "../../../../discovery/evidence/verify-evidence.ts";
import { signCheckpoint } from "../../../../discovery/log/checkpoint.ts";
import { createLogObject, encodeLeaf } from "../../../../discovery/log/leaf.ts";
import { hashLeaf } from "../../../../discovery/log/merkle.ts";
import { formatTlogProof } from "../../../../discovery/log/proof-formats.ts";
import { createSigner, formatVerifierKey } from "../../../../discovery/log/verifier-key.ts";

const TIME = "2001-01-01T00:00:00.000Z";
const createTestSigner = (role, name) =>
  createSigner(role, name, generateKeyPairSync("ed25519").privateKey.export({ format: "jwk" }));
const mirrorSigner = await createTestSigner("witness", "mirror.example/witness");
const logSigner = await createTestSigner("log", "upstream.example/log");
const [mirrorKey, logKey] = [mirrorSigner, logSigner].map(({ key }) => formatVerifierKey(key));

const object = createLogObject({ host: "a.example", class: "fraud" });
const leafBytes = encodeLeaf({ type: "removed", time: TIME, host: "a.example", object: object.sha256 });
const note = await signCheckpoint({ origin: logSigner.key.name, size: 1, rootHash: hashLeaf(leafBytes) }, logSigner);
const proof = formatTlogProof({ index: 0, proof: [], checkpoint: note });
const loggedLeaf = { logKey, leaf: Buffer.from(leafBytes).toString(), proof, object: object.body };

function createFile(findingFields = {}, evidenceFields = {}) {
  const observation = { checkedAt: TIME, descriptor: "requested", problems: [] };
  const finding = {
    recordedAt: TIME,
    verdict: "omitted",
    since: TIME,
    differences: [],
    upstreamEntry: null,
    observation,
  };
  const header = { host: "a.example", mirror: "https://mirror.example", upstream: "https://upstream.example" };
  const content = { findings: [{ ...finding, loggedLeaf, ...findingFields }], logFindings: [], lists: {} };
  return signEvidence({ ...header, exportedAt: TIME, currentVerdict: null, ...content, ...evidenceFields }, [
    mirrorSigner,
  ]);
}

describe("verifyEvidence", () => {
  it("verifies a file that was saved again as UTF-16 with CRLF", async () => {
    const text = `\ufeff${JSON.stringify(await createFile(), null, 4).replaceAll("\n", "\r\n")}`;
    const output = formatEvidence(await verifyEvidence(parseEvidenceFile(Buffer.from(text, "utf16le")), [mirrorKey]));
    expect(output).toMatch(
      /Signed by upstream:.*Removal class: fraud.*Attested only by the mirror:.*Upstream's key is/s,
    );
  });

  it("does not attribute upstream's key to the mirror once the reader supplies it", async () => {
    expect(formatEvidence(await verifyEvidence(await createFile(), [mirrorKey, logKey]))).not.toContain(
      "Upstream's key",
    );
  });

  it("refuses statements under another key than the one supplied for upstream", async () => {
    const file = await createFile();
    const otherKey = formatVerifierKey((await createTestSigner("log", logSigner.key.name)).key);
    const verifyWithKeys = async (...keys) => assertUpstreamKeysMatch(file, await verifyEvidence(file, keys), keys);
    await expect(verifyWithKeys(mirrorKey, otherKey)).rejects.toThrow(`${otherKey} signed nothing`);
    await expect(verifyWithKeys(mirrorKey, otherKey, logKey)).resolves.toBeUndefined();
    await expect(verifyWithKeys(mirrorKey)).resolves.toBeUndefined();
  });

  it("refuses a file that no trusted key signed, and one with an added field", async () => {
    const file = await createFile();
    await expect(verifyEvidence(file, [logKey])).rejects.toThrow(/None of the supplied keys/);
    await expect(verifyEvidence({ ...file, evidence: { ...file.evidence, note: 1 } }, [mirrorKey])).rejects.toThrow(
      /altered/,
    );
  });

  const forkProof = { prefixRootHash: Buffer.alloc(32).toString("base64"), hashes: [] };
  const falseFork = {
    recordedAt: TIME,
    kind: "fork",
    description: "",
    checkpoints: Array(2).fill({ logKey, note }),
    forkProof,
  };
  it.each([
    ["object", { loggedLeaf: { ...loggedLeaf, object: "{}" } }, {}, /does not match its hash/],
    [
      "leaf",
      { loggedLeaf: { ...loggedLeaf, leaf: loggedLeaf.leaf.replace("2001", "2002") } },
      {},
      /not in upstream's log/,
    ],
    ["checkpoint", { loggedLeaf: { ...loggedLeaf, proof: proof.replace("\n1\n", "\n2\n") } }, {}, /not signed/],
    ["host", {}, { host: "b.example" }, /another host/],
    ["list signature", { signedList: { key: "A".repeat(43), jws: "a.b.c", sha256: "" } }, {}, /No pinned key/],
    ["fork", {}, { logFindings: [falseFork] }, /fork is invalid/],
  ])("refuses a false %s that the mirror has signed", async (_name, findingFields, evidenceFields, expectedError) => {
    await expect(verifyEvidence(await createFile(findingFields, evidenceFields), [mirrorKey])).rejects.toThrow(
      expectedError,
    );
  });

  it("prints third parties' text with no escape and no extra line", async () => {
    const text = "x\u001b[2J\u009b\u202e\nSigned by upstream:";
    const file = await createFile(
      { reason: text, differences: [{ field: text, upstream: text, observed: [text] }] },
      { mirror: text },
    );
    const output = formatEvidence(await verifyEvidence(file, [mirrorKey]));
    expect(output.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    expect(output.match(/^ *Signed by upstream:/gm)).toHaveLength(1);
  });

  it("refuses an unsigned value that a repeated key hides from the signature", async () => {
    const text = JSON.stringify(await createFile()).replace('"evidence":{', '"evidence":{"host":"other.example",');
    expect(() => parseEvidenceFile(Buffer.from(text))).toThrow(/repeats a key/);
  });

  it("names an unsupported version", async () => {
    const bytes = Buffer.from(JSON.stringify({ ...(await createFile()), version: 2 }));
    expect(() => parseEvidenceFile(bytes)).toThrow(/version 2; this program reads 1/);
  });
});
