// The two text formats that combine a Merkle proof with a checkpoint: c2sp.org/tlog-proof and c2sp.org/tlog-witness.
import { toBase64 } from "@exodus/bytes/base64.js";
import { createLogFormatError, decodeBase64, parseDecimal } from "./encoding.ts";
import { HASH_BYTES } from "./merkle.ts";

const TLOG_PROOF_HEADER = "c2sp.org/tlog-proof@v1";
const MAX_PROOF_HASH_COUNT = 63;

interface ProofWithCheckpoint {
  proof: Uint8Array[];
  /** The signed note, verbatim. */
  checkpoint: string;
}

/** The inclusion proof of the leaf at `index`. */
export interface TlogProof extends ProofWithCheckpoint {
  index: number;
  /** Not authenticated by the format. */
  extra?: Uint8Array;
}

/** The body of a request to a witness, with the consistency proof from `oldSize`. */
export interface AddCheckpointRequest extends ProofWithCheckpoint {
  oldSize: number;
}

export function formatTlogProof({ extra, index, ...rest }: TlogProof): string {
  return formatDocument([TLOG_PROOF_HEADER, ...(extra ? [`extra ${toBase64(extra)}`] : []), `index ${index}`], rest);
}

export function parseTlogProof(text: string): TlogProof {
  const [header, extra, index = ""] = /^c2sp\.org\/tlog-proof@v1\n(?:extra (.*)\n)?index (.*)\n/.exec(text) ?? [];
  if (!header) throw createLogFormatError("tlog-proof", `expected the line ${TLOG_PROOF_HEADER} and an index line`);
  return {
    index: parseDecimal(index, "leaf index"),
    extra: extra === undefined ? undefined : decodeBase64(extra, "extra data"),
    ...parseProofWithCheckpoint(text.slice(header.length)),
  };
}

export function formatAddCheckpointRequest({ oldSize, ...rest }: AddCheckpointRequest): string {
  return formatDocument([`old ${oldSize}`], rest);
}

export function parseAddCheckpointRequest(text: string): AddCheckpointRequest {
  const [header, oldSize = ""] = /^old (.*)\n/.exec(text) ?? [];
  if (!header) throw createLogFormatError("add-checkpoint request", 'expected a first line "old SIZE"');
  return { oldSize: parseDecimal(oldSize, "old size"), ...parseProofWithCheckpoint(text.slice(header.length)) };
}

function formatDocument(headerLines: string[], { proof, checkpoint }: ProofWithCheckpoint): string {
  return [...headerLines, ...proof.map((hash) => toBase64(hash)), "", checkpoint].join("\n");
}

function parseProofWithCheckpoint(text: string): ProofWithCheckpoint {
  const lines = text.split("\n");
  const hashCount = lines.indexOf("");
  if (hashCount < 0 || hashCount > MAX_PROOF_HASH_COUNT) {
    throw createLogFormatError("proof", `expected an empty line after at most ${MAX_PROOF_HASH_COUNT} hashes`);
  }
  return {
    proof: lines.slice(0, hashCount).map((line) => decodeBase64(line, "proof hash", HASH_BYTES)),
    checkpoint: lines.slice(hashCount + 1).join("\n"),
  };
}
