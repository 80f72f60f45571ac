import { toBase64url } from "@exodus/bytes/base64.js";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { parseVerifierKey } from "../log/verifier-key.ts";
import { type EvidenceFile, verifyEvidenceSignatures } from "./evidence-file.ts";
import type { Evidence, HostFinding, LogFinding } from "./evidence-schema.ts";
import { type Statement, verifyStatements } from "./verify-statements.ts";

export interface VerifiedFinding<Finding> {
  /** Only the mirror attests this. */
  finding: Finding;
  /** Without `isKeyTrusted`, only the mirror attests that the statement's key is upstream's. */
  statements: (Statement & { isKeyTrusted: boolean })[];
}

export interface VerifiedEvidence extends Omit<Evidence, "findings" | "logFindings" | "lists"> {
  /** The trusted key that signed the file. */
  mirrorKey: string;
  findings: VerifiedFinding<HostFinding>[];
  logFindings: VerifiedFinding<LogFinding>[];
}

/** One of `trustedKeys` must have signed the file. The others may be upstream's. Throws `refused` on any failure. */
export async function verifyEvidence(file: EvidenceFile, trustedKeys: string[]): Promise<VerifiedEvidence> {
  const publicKeys = new Set(trustedKeys.map(getPublicKey));
  const isTrusted = (key: string): boolean => publicKeys.has(getPublicKey(key));
  try {
    const { evidence, signerKeys } = await verifyEvidenceSignatures(file);
    const mirrorKey = signerKeys.find(isTrusted);
    if (!mirrorKey) {
      throw new Error(
        "None of the supplied keys signed it. Pass the mirror's key, as its isto admin log-key or witness-key prints it.",
      );
    }
    async function verifyFindings<Finding extends HostFinding | LogFinding>(findings: Finding[]) {
      const results: VerifiedFinding<Finding>[] = [];
      for (const finding of findings) {
        const statements = await verifyStatements(evidence, finding);
        results.push({
          finding,
          statements: statements.map((statement) => ({ ...statement, isKeyTrusted: isTrusted(statement.key) })),
        });
      }
      return results;
    }
    const { findings, logFindings, lists: _, ...header } = evidence;
    return {
      ...header,
      mirrorKey,
      findings: await verifyFindings(findings),
      logFindings: await verifyFindings(logFindings),
    };
  } catch (cause) {
    throw new IstoError("refused", `The evidence does not verify. ${getErrorMessage(cause)}`, { cause });
  }
}

/**
 * Throws `refused` if one of `trustedKeys` signed nothing while a statement has an untrusted key: the caller has then
 * named a key for upstream, and the statement is not under it.
 */
export function assertUpstreamKeysMatch(file: EvidenceFile, evidence: VerifiedEvidence, trustedKeys: string[]): void {
  const statements = [...evidence.findings, ...evidence.logFindings].flatMap((finding) => finding.statements);
  const usedKeys = new Set([...file.signatures, ...statements].map(({ key }) => getPublicKey(key)));
  const unusedKey = trustedKeys.find((key) => !usedKeys.has(getPublicKey(key)));
  const untrustedKey = statements.find(({ isKeyTrusted }) => !isKeyTrusted)?.key;
  if (unusedKey === undefined || untrustedKey === undefined) return;
  const mismatchText = `${unusedKey} signed nothing in it, and upstream's statements are signed by ${sanitizeText(untrustedKey, limits.descriptorBytes)}`;
  throw new IstoError(
    "refused",
    `The evidence does not verify. ${mismatchText}. If upstream had that key earlier, pass it.`,
  );
}

/** A registry signs its lists and its log with one key, which a pin has in base64url and `log-key` prints as a vkey. */
function getPublicKey(key: string): string {
  return /^[\w-]{43}$/.test(key) ? key : toBase64url(parseVerifierKey(key).publicKey, { padding: false });
}
