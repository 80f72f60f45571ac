import { toBase64 } from "@exodus/bytes/base64.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import canonicalize from "canonicalize";
import { z } from "zod";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { decodeText, parseJson } from "../../schemas/rules/json.ts";
import { limits, MB } from "../../schemas/rules/limits.ts";
import { exceedsDepth, isObject } from "../../schemas/rules/shape.ts";
import { quoteText, sanitizeText } from "../../schemas/rules/text.ts";
import { hasDuplicateKeys } from "../../util/has-duplicate-keys.ts";
import { decodeBase64 } from "../log/encoding.ts";
import { formatVerifierKey, parseVerifierKey, type Signer, verifyEd25519 } from "../log/verifier-key.ts";
import { EVIDENCE_FORMAT, EVIDENCE_VERSION, type Evidence, evidenceSchema } from "./evidence-schema.ts";

export const MAX_EVIDENCE_BYTES = 128 * MB;

const MAX_SIGNATURE_COUNT = 8;

const evidenceFileSchema = z.strictObject({
  format: z.literal(EVIDENCE_FORMAT),
  version: z.literal(EVIDENCE_VERSION),
  evidence: z.unknown(),
  signatures: z
    .array(z.strictObject({ key: z.string(), signature: z.string() }))
    .min(1)
    .max(MAX_SIGNATURE_COUNT),
});

export type EvidenceFile = z.infer<typeof evidenceFileSchema>;

export async function signEvidence(evidence: Evidence, signers: Signer[]): Promise<EvidenceFile> {
  const message = getSignedMessage(evidence);
  const signatures = signers.map(async ({ key, sign }) => ({
    key: formatVerifierKey(key),
    signature: toBase64(await sign(message)),
  }));
  return { format: EVIDENCE_FORMAT, version: EVIDENCE_VERSION, evidence, signatures: await Promise.all(signatures) };
}

/** Throws an `input` error if `bytes` is not an evidence file of a supported version. Verifies nothing. */
export function parseEvidenceFile(bytes: Uint8Array): EvidenceFile {
  const text = decodeText(bytes);
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (cause) {
    throw new IstoError("input", `The evidence file is ${getErrorMessage(cause)}.`, { cause });
  }
  if (!isObject(value) || value.format !== EVIDENCE_FORMAT || exceedsDepth(value, limits.jsonDepth)) {
    throw new IstoError(
      "input",
      `This is not an evidence file: expected an object with "format": "${EVIDENCE_FORMAT}".`,
    );
  }
  if (value.version !== EVIDENCE_VERSION) {
    const version = sanitizeText(JSON.stringify(value.version ?? null));
    throw new IstoError("input", `The evidence file has version ${version}; this program reads ${EVIDENCE_VERSION}.`);
  }
  // The signature covers only the last value of a repeated key, but a person who reads the file sees the first.
  if (hasDuplicateKeys(text)) throw new IstoError("refused", "The evidence file was altered: an object repeats a key.");
  return parseWithSchema(evidenceFileSchema, value);
}

/** Verifies every signature. The caller decides whether it trusts one of `signerKeys`. */
export async function verifyEvidenceSignatures(
  file: EvidenceFile,
): Promise<{ evidence: Evidence; signerKeys: string[] }> {
  const evidence = parseWithSchema(evidenceSchema, file.evidence);
  const message = getSignedMessage(file.evidence);
  for (const { key, signature } of file.signatures) {
    if (await verifyEd25519(parseVerifierKey(key), message, decodeBase64(signature, "signature"))) continue;
    throw new IstoError("refused", "The mirror's signature does not match the content, so the file was altered.");
  }
  return { evidence, signerKeys: file.signatures.map(({ key }) => key) };
}

/** RFC 8785 makes the signature independent of formatting. The first line is never that of a checkpoint or cosignature. */
function getSignedMessage(evidence: unknown): Uint8Array {
  return utf8ToBytes(`${EVIDENCE_FORMAT} v${EVIDENCE_VERSION}\n${canonicalize(evidence)}`);
}

function parseWithSchema<Output>(schema: z.ZodType<Output>, value: unknown): Output {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path = [], message = "" } = result.error.issues[0] ?? {};
  throw new IstoError(
    "refused",
    `The evidence file was altered at ${quoteText(path.join("."))}: ${quoteText(message)}.`,
  );
}
