import { generateKeyPairSync } from "node:crypto";
import { describe, expect, it } from "vitest";
import {
  cosignCheckpoint,
  getCosignatureTime,
  isSignedByLog,
  parseCheckpointNote,
  signCheckpoint,
} from "../../../../discovery/log/checkpoint.ts";
import {
  formatAddCheckpointRequest,
  formatTlogProof,
  parseAddCheckpointRequest,
  parseTlogProof,
} from "../../../../discovery/log/proof-formats.ts";
import {
  decodeEntryBundle,
  encodeEntryBundle,
  formatTilePath,
  parseTilePath,
} from "../../../../discovery/log/tiles.ts";
import { createSigner, formatVerifierKey, parseVerifierKey } from "../../../../discovery/log/verifier-key.ts";

const generateSigner = (role, name) =>
  createSigner(role, name, generateKeyPairSync("ed25519").privateKey.export({ format: "jwk" }));

const logSigner = await generateSigner("log", "registry.example/log");
const witnessSigner = await generateSigner("witness", "mirror.example/witness");
const hash = new Uint8Array(32).fill(7);
const checkpoint = await signCheckpoint({ origin: logSigner.key.name, size: 5, rootHash: hash }, logSigner);

describe("a checkpoint", () => {
  it("verifies only under its own log's key, and only unmodified", async () => {
    const note = parseCheckpointNote(checkpoint);
    expect(note).toMatchObject({ origin: "registry.example/log", size: 5, rootHash: hash });
    expect(await isSignedByLog(note, parseVerifierKey(formatVerifierKey(logSigner.key)))).toBe(true);
    expect(await isSignedByLog(note, (await generateSigner("log", logSigner.key.name)).key)).toBe(false);
    expect(await isSignedByLog(parseCheckpointNote(checkpoint.replace("\n5\n", "\n6\n")), logSigner.key)).toBe(false);
    const otherOrigin = await signCheckpoint({ origin: "other.example", size: 5, rootHash: hash }, logSigner);
    expect(await isSignedByLog(parseCheckpointNote(otherOrigin), logSigner.key)).toBe(false);
  });

  it("has a cosignature's time only if the cosignature is for this checkpoint", async () => {
    const line = await cosignCheckpoint(parseCheckpointNote(checkpoint), witnessSigner, 1_800_000_000_999);
    expect(await getCosignatureTime(parseCheckpointNote(checkpoint + line), witnessSigner.key)).toBe(1_800_000_000_000);
    expect(await getCosignatureTime(parseCheckpointNote(checkpoint), witnessSigner.key)).toBeUndefined();
    const otherNote = parseCheckpointNote(checkpoint.replace("\n5\n", "\n6\n") + line);
    expect(await getCosignatureTime(otherNote, witnessSigner.key)).toBeUndefined();
  });

  it.each([
    ["an HTML page", "<html>\n\n</html>\n", "an origin"],
    ["CRLF", checkpoint.replaceAll("\n", "\r\n"), "an empty line"],
    ["a size with a leading zero", checkpoint.replace("\n5\n", "\n05\n"), "tree size"],
    ["a size above 2^53", checkpoint.replace("\n5\n", "\n9007199254740993\n"), "tree size"],
    ["a short root hash", checkpoint.replace("\n5\nBwcH", "\n5\n"), "expected 32 bytes"],
    ["no signature", `${checkpoint.split("\n\n")[0]}\n\n`, "signature line"],
  ])("is rejected for %s", (_, text, message) => {
    expect(() => parseCheckpointNote(text)).toThrow(message);
  });
});

it.each([
  ["no-separators", "NAME+ID+KEY"],
  [`x${formatVerifierKey(logSigner.key)}`, "its ID does not match"],
  [formatVerifierKey(logSigner.key).slice(0, -4), "expected 33 bytes"],
])("rejects the verifier key %s", (text, message) => {
  expect(() => parseVerifierKey(text)).toThrow(message);
});

it.each([[[]], [[hash, hash]]])("proof documents survive a round trip", (proof) => {
  const tlogProof = { index: 4, extra: Uint8Array.of(1), proof, checkpoint };
  expect(parseTlogProof(formatTlogProof(tlogProof))).toEqual(tlogProof);
  const request = { oldSize: 0, proof, checkpoint };
  expect(parseAddCheckpointRequest(formatAddCheckpointRequest(request))).toEqual(request);
});

it("rejects a proof with more than 63 hashes", () => {
  const text = formatAddCheckpointRequest({ oldSize: 1, proof: Array(64).fill(hash), checkpoint });
  expect(() => parseAddCheckpointRequest(text)).toThrow("at most 63 hashes");
});

it.each([
  ["tile/0/000", { level: 0, index: 0, width: 256 }],
  ["tile/1/x001/x234/067.p/8", { level: 1, index: 1_234_067, width: 8 }],
  ["tile/entries/x001/000.p/255", { level: "entries", index: 1000, width: 255 }],
])("the tile path %s survives a round trip", (path, id) => {
  expect([parseTilePath(path), formatTilePath(id)]).toEqual([id, path]);
});

it.each(["tile/00/000", "tile/0/x000/001", "tile/0/000.p/256", "tile/0/000.p/0", "tile/0/000.p/08", "tile/0/1"])(
  "rejects the non-canonical tile path %s",
  (path) => expect(parseTilePath(path)).toBeUndefined(),
);

it("an entry bundle survives a round trip, and a truncated one is rejected", () => {
  const entries = [new Uint8Array(300).fill(1), new Uint8Array(), Uint8Array.of(2)];
  const bundle = encodeEntryBundle(entries);
  expect(decodeEntryBundle(bundle)).toEqual(entries);
  expect(() => decodeEntryBundle(bundle.subarray(0, -1))).toThrow("entry 2 is truncated");
});
