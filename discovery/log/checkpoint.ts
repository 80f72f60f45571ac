// Checkpoints and their signatures, as defined in c2sp.org/tlog-checkpoint, signed-note and tlog-cosignature.
import { toBase64 } from "@exodus/bytes/base64.js";
import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { createLogFormatError, decodeBase64, parseDecimal } from "./encoding.ts";
import { HASH_BYTES, type TreeHead } from "./merkle.ts";
import { KEY_ID_BYTES, type Signer, type VerifierKey, verifyEd25519 } from "./verifier-key.ts";

const MAX_SIGNATURE_COUNT = 100;
const TIMESTAMP_BYTES = 8;

export interface Checkpoint extends TreeHead {
  /** Identifies the log. It is also the name of the log's key. */
  origin: string;
}

interface NoteSignature {
  name: string;
  keyId: string;
  bytes: Uint8Array;
}

/** A parsed checkpoint. None of its signatures has been verified. */
export interface CheckpointNote extends Checkpoint {
  /** The signed text, including any extension lines. */
  body: string;
  signatures: NoteSignature[];
}

/** Returns the note. Append signature lines to it to add cosignatures. */
export async function signCheckpoint({ origin, size, rootHash }: Checkpoint, signer: Signer): Promise<string> {
  const body = `${origin}\n${size}\n${toBase64(rootHash)}\n`;
  return `${body}\n${formatSignatureLine(signer.key, await signer.sign(utf8ToBytes(body)))}`;
}

/** Returns the signature line with which a witness states that `note` was the log's latest checkpoint at `timeMs`. */
export async function cosignCheckpoint(note: CheckpointNote, signer: Signer, timeMs: number): Promise<string> {
  const seconds = BigInt(Math.floor(timeMs / 1000));
  const timestamp = new Uint8Array(TIMESTAMP_BYTES);
  new DataView(timestamp.buffer).setBigUint64(0, seconds);
  return formatSignatureLine(signer.key, concatBytes(timestamp, await signer.sign(getCosignedMessage(note, seconds))));
}

export function parseCheckpointNote(text: string): CheckpointNote {
  const separatorIndex = text.lastIndexOf("\n\n");
  if (separatorIndex < 0 || !text.endsWith("\n") || /[^\P{Cc}\n]/u.test(text)) {
    throw createLogFormatError("checkpoint", "expected text, an empty line and signature lines");
  }
  const body = text.slice(0, separatorIndex + 1);
  const bodyLines = body.slice(0, -1).split("\n");
  const [origin, size, rootHash] = bodyLines;
  if (!origin || !size || !rootHash || bodyLines.includes("")) {
    throw createLogFormatError("checkpoint", "expected an origin, a tree size and a root hash");
  }
  const signatureLines = text.slice(separatorIndex + 2, -1).split("\n");
  if (signatureLines.length > MAX_SIGNATURE_COUNT) {
    throw createLogFormatError("checkpoint", `it has more than ${MAX_SIGNATURE_COUNT} signatures`);
  }
  return {
    origin,
    size: parseDecimal(size, "tree size"),
    rootHash: decodeBase64(rootHash, "root hash", HASH_BYTES),
    body,
    signatures: signatureLines.map(parseSignatureLine),
  };
}

/** Whether `logKey` signed `note` for its own origin. */
export async function isSignedByLog(note: CheckpointNote, logKey: VerifierKey): Promise<boolean> {
  const signature = logKey.role === "log" && note.origin === logKey.name && findSignature(note, logKey);
  return signature ? verifyEd25519(logKey, utf8ToBytes(note.body), signature) : false;
}

/** The time in milliseconds at which `witnessKey` cosigned `note`, or `undefined` if it has no valid cosignature. */
export async function getCosignatureTime(note: CheckpointNote, witnessKey: VerifierKey): Promise<number | undefined> {
  const bytes = witnessKey.role === "witness" ? findSignature(note, witnessKey) : undefined;
  if (!bytes || bytes.length < TIMESTAMP_BYTES) return undefined;
  const seconds = new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0);
  const isValid = await verifyEd25519(witnessKey, getCosignedMessage(note, seconds), bytes.subarray(TIMESTAMP_BYTES));
  return isValid ? Number(seconds) * 1000 : undefined;
}

function getCosignedMessage({ body }: CheckpointNote, seconds: bigint): Uint8Array {
  return utf8ToBytes(`cosignature/v1\ntime ${seconds}\n${body}`);
}

function findSignature({ signatures }: CheckpointNote, key: VerifierKey): Uint8Array | undefined {
  return signatures.find(({ name, keyId }) => name === key.name && keyId === key.id)?.bytes;
}

function formatSignatureLine({ name, id }: VerifierKey, signature: Uint8Array): string {
  return `— ${name} ${toBase64(concatBytes(hexToBytes(id), signature))}\n`;
}

function parseSignatureLine(line: string): NoteSignature {
  const [, name, encoded] = /^— ([^\s+]+) (\S+)$/.exec(line) ?? [];
  if (!name || !encoded) throw createLogFormatError("signature line", "expected an em dash, a key name and base64");
  const bytes = decodeBase64(encoded, "signature");
  return { name, keyId: bytesToHex(bytes.subarray(0, KEY_ID_BYTES)), bytes: bytes.subarray(KEY_ID_BYTES) };
}
