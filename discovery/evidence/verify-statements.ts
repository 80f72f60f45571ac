// Verifies upstream's signed statements. No check depends on the current time, so evidence never expires.
import { gunzipSync } from "node:zlib";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { type CheckpointNote, isSignedByLog, parseCheckpointNote } from "../log/checkpoint.ts";
import { decodeBase64 } from "../log/encoding.ts";
import { decodeLeaf, hashText, type Leaf } from "../log/leaf.ts";
import { computeEntriesDigest } from "../log/list-digest.ts";
import { hashLeaf, verifyInclusion } from "../log/merkle.ts";
import { parseTlogProof } from "../log/proof-formats.ts";
import { parseVerifierKey } from "../log/verifier-key.ts";
import { verifyHash, verifySignature } from "../registry/pin.ts";
import { readRegistry } from "../registry/read.ts";
import type { Evidence, HostFinding, LogFinding, LoggedLeaf, SignedCheckpoint, SignedList } from "./evidence-schema.ts";
import { verifyForkProof } from "./fork-proof.ts";

/** What upstream has signed with `key`. Every value is read from the signed bytes, never from the mirror's record. */
export type Statement = { key: string } & (
  | { kind: "leaf"; index: number; leaf: Leaf; object: string | undefined; treeSize: number }
  /** `content` is absent if the file lacks the list. Its `entry` is absent if the list lacks the host. */
  | { kind: "list"; issuedAt: string; sha256: string; content?: { digest: string; entry: Entry | undefined } }
  | { kind: "checkpoint"; note: CheckpointNote }
  | { kind: "fork"; sizes: [number, number] }
);

/** Throws if one of the finding's statements is invalid. */
export async function verifyStatements(evidence: Evidence, finding: HostFinding | LogFinding): Promise<Statement[]> {
  const { signedList, loggedLeaf } = finding;
  return [
    ...("kind" in finding ? await verifyCheckpoints(finding) : []),
    ...(loggedLeaf ? [await verifyLoggedLeaf(loggedLeaf, "kind" in finding ? undefined : evidence.host)] : []),
    ...(signedList ? [await verifySignedList(signedList, evidence)] : []),
  ];
}

async function verifyCheckpoints({ checkpoints, forkProof }: LogFinding): Promise<Statement[]> {
  const statements = await Promise.all(
    checkpoints.map(async (checkpoint) => ({
      kind: "checkpoint" as const,
      key: checkpoint.logKey,
      note: await verifyCheckpoint(checkpoint),
    })),
  );
  if (!forkProof) return statements;
  const [smaller, larger] = statements;
  if (
    !smaller ||
    smaller.note.origin !== larger?.note.origin ||
    !verifyForkProof(smaller.note, larger.note, forkProof)
  ) {
    throw new IstoError("refused", "The proof of a fork is invalid.");
  }
  return [...statements, { kind: "fork", key: larger.key, sizes: [smaller.note.size, larger.note.size] }];
}

async function verifyCheckpoint({ logKey, note: text }: SignedCheckpoint): Promise<CheckpointNote> {
  const note = parseCheckpointNote(text);
  if (await isSignedByLog(note, parseVerifierKey(logKey))) return note;
  throw new IstoError("refused", "A checkpoint is not signed by upstream's log key.");
}

/** `expectedHost` is undefined for a snapshot leaf. */
async function verifyLoggedLeaf(loggedLeaf: LoggedLeaf, expectedHost: string | undefined): Promise<Statement> {
  const { logKey, object } = loggedLeaf;
  const { index, proof, checkpoint } = parseTlogProof(loggedLeaf.proof);
  const note = await verifyCheckpoint({ logKey, note: checkpoint });
  const bytes = utf8ToBytes(loggedLeaf.leaf);
  const leaf = decodeLeaf(bytes);
  if (!leaf || !verifyInclusion(hashLeaf(bytes), index, note, proof)) {
    throw new IstoError("refused", `Leaf ${index} is not in upstream's log.`);
  }
  const leafHost = leaf.type === "snapshot" ? undefined : leaf.host;
  if (leafHost !== expectedHost) throw new IstoError("refused", `Leaf ${index} is about another host.`);
  if (object !== undefined && hashText(object) !== leaf.object) {
    throw new IstoError("refused", `The object of leaf ${index} does not match its hash.`);
  }
  return { kind: "leaf", key: logKey, index, leaf, object, treeSize: note.size };
}

async function verifySignedList({ key, jws }: SignedList, { host, lists }: Evidence): Promise<Statement> {
  const claims = await verifySignature(utf8ToBytes(jws), [key]);
  const statement = { kind: "list" as const, key, issuedAt: claims.issuedAt, sha256: claims.registry };
  const encodedList = lists[claims.registry];
  if (encodedList === undefined) return statement;
  const body = gunzipSync(decodeBase64(encodedList, "signed list"), { maxOutputLength: limits.registryBytes });
  await verifyHash(body, claims);
  const { entries } = readRegistry(body);
  const entry = entries.find(({ id }) => id === host);
  return { ...statement, content: { digest: computeEntriesDigest(entries), entry } };
}
