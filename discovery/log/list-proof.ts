// registry.tlog-proof: the inclusion proof of a list's snapshot leaf. Its extra data has the leaf and the list's JWS.
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { decodeText } from "../../schemas/rules/json.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";
import { type CheckpointNote, parseCheckpointNote } from "./checkpoint.ts";
import { createLogFormatError } from "./encoding.ts";
import { decodeLeaf } from "./leaf.ts";
import { hashLeaf, verifyInclusion } from "./merkle.ts";
import { formatTlogProof, parseTlogProof, type TlogProof } from "./proof-formats.ts";

export interface ListProof extends Omit<TlogProof, "extra"> {
  /** The snapshot leaf's JSON. */
  leaf: string;
  /** The `registry.jws` of the list. It is older than the current one while a cosignature is pending. */
  jws: string;
}

export function formatListProof({ leaf, jws, ...proof }: ListProof): string {
  return formatTlogProof({ ...proof, extra: utf8ToBytes(JSON.stringify({ leaf, jws })) });
}

export function parseListProof(text: string): ListProof {
  const { extra, ...proof } = parseTlogProof(text);
  const fields = extra && tryParseJson(decodeText(extra));
  const { leaf, jws } = isObject(fields) ? fields : {};
  if (typeof leaf === "string" && typeof jws === "string") return { ...proof, leaf, jws };
  throw createLogFormatError("tlog-proof", "expected extra data with a leaf and a JWS");
}

/** Verifies the Merkle proof, and returns the checkpoint and the list digest. The caller verifies the signatures. */
export function verifyListInclusion(listProof: ListProof): { note: CheckpointNote; digest: string } {
  const { index, proof, checkpoint } = listProof;
  const note = parseCheckpointNote(checkpoint);
  const leafBytes = utf8ToBytes(listProof.leaf);
  if (!verifyInclusion(hashLeaf(leafBytes), index, note, proof)) {
    throw createLogFormatError("tlog-proof", `leaf ${index} is not included in the checkpoint of size ${note.size}`);
  }
  // Inclusion alone would let the registry replay any list that it ever logged.
  if (index !== note.size - 1) {
    throw createLogFormatError("tlog-proof", `expected the last leaf, ${note.size - 1}, received leaf ${index}`);
  }
  const leaf = decodeLeaf(leafBytes);
  if (leaf?.type !== "snapshot") throw createLogFormatError("tlog-proof", `leaf ${index} is not a snapshot`);
  return { note, digest: leaf.object };
}
