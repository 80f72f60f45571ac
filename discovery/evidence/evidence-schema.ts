import { z } from "zod";

export const EVIDENCE_FORMAT = "isto-evidence";
export const EVIDENCE_VERSION = 1;
/** A mirror serves a host's evidence file at `EVIDENCE_PATH/HOST`. */
export const EVIDENCE_PATH = "/registry/v0/evidence";

/** The ways in which an upstream can contradict its own transparency log. */
export const LOG_FINDING_KINDS = [
  "fork",
  "invalid-leaves",
  "digest-mismatch",
  "reset",
  "unlogged-list",
  "replayed-list",
] as const;

/** Upstream's `registry.jws`, verbatim. The list that it signs is in `Evidence.lists`. */
const signedListSchema = z.object({ key: z.string(), jws: z.string(), sha256: z.string() });

/** A leaf of upstream's log with its tlog-proof, and the object that it refers to, all verbatim. */
const loggedLeafSchema = z.object({
  logKey: z.string(),
  leaf: z.string(),
  proof: z.string(),
  object: z.string().optional(),
});

/** A signed note, with the vkey of the log that signed it. */
const signedCheckpointSchema = z.object({ logKey: z.string(), note: z.string() });

const hostFindingSchema = z.object({
  recordedAt: z.string(),
  verdict: z.string(),
  since: z.string(),
  reason: z.string().optional(),
  differences: z.array(z.object({ field: z.string(), upstream: z.unknown(), observed: z.unknown() })),
  /** The compared fields of upstream's entry, or null if upstream did not list the host. */
  upstreamEntry: z.unknown(),
  observation: z.object({
    checkedAt: z.string(),
    descriptor: z.string(),
    problems: z.array(z.object({ code: z.string(), message: z.string() })),
    entry: z.unknown().optional(),
  }),
  signedList: signedListSchema.optional(),
  loggedLeaf: loggedLeafSchema.optional(),
});

const logFindingSchema = z.object({
  recordedAt: z.string(),
  kind: z.enum(LOG_FINDING_KINDS),
  description: z.string(),
  /** For a fork, the smaller tree is first. */
  checkpoints: z.array(signedCheckpointSchema),
  /** In base64: the root hash of the larger tree at the size of the smaller one, and its consistency proof. */
  forkProof: z.object({ prefixRootHash: z.string(), hashes: z.array(z.string()) }).optional(),
  signedList: signedListSchema.optional(),
  loggedLeaf: loggedLeafSchema.optional(),
});

export const evidenceSchema = z.object({
  host: z.string(),
  mirror: z.string(),
  upstream: z.string(),
  exportedAt: z.string(),
  /** The host's verdict at `exportedAt`, or null if the mirror had no record of it. */
  currentVerdict: z.string().nullable(),
  findings: z.array(hostFindingSchema),
  /** These concern the whole list, and so every host. */
  logFindings: z.array(logFindingSchema),
  /** Upstream's signed lists by SHA-256, as gzip in base64. */
  lists: z.record(z.string(), z.string()),
});

export type SignedList = z.infer<typeof signedListSchema>;
export type SignedCheckpoint = z.infer<typeof signedCheckpointSchema>;
export type LoggedLeaf = z.infer<typeof loggedLeafSchema>;
export type HostFinding = z.infer<typeof hostFindingSchema>;
export type LogFinding = z.infer<typeof logFindingSchema>;
export type Evidence = z.infer<typeof evidenceSchema>;
