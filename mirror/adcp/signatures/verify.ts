import type { JsonWebKey } from "node:crypto";
import { decodeText } from "../../../schemas/rules/json.ts";
import { limits, SECOND } from "../../../schemas/rules/limits.ts";
import { hasDuplicateKeys } from "../../../util/has-duplicate-keys.ts";
import { tryParseJson } from "../../../util/try-parse-json.ts";
import { type Algorithm, findAlgorithmByName, findAlgorithmForKey, isSignatureValid } from "./algorithms.ts";
import { parseSignature, type Signature } from "./parse-signature.ts";
import { BODY_COMPONENTS, type SignatureProfile } from "./profiles.ts";
import { buildSignatureBase, computeBodyDigest, type HttpMessage } from "./signature-base.ts";
import { SignatureError, type SignatureErrorReason } from "./signature-error.ts";

export interface PublishedKey {
  /** The canonical URL of the agent that publishes it. */
  agent: string;
  jwk: JsonWebKey;
  /** `stale`: the agent's JWKS or revocation list has not been refreshed in time. */
  status: "active" | "revoked" | "stale";
}

export interface VerifierDependencies {
  /** Agents choose their key ids freely, so several keys may have this one. */
  findKeys(keyid: string): Promise<PublishedKey[]>;
  hasNonceCapacity(agent: string): Promise<boolean>;
  /** Resolves to false if the agent has already used `nonce`. */
  consumeNonce(agent: string, nonce: string, expiresAt: number): Promise<boolean>;
}

/** AdCP's verifier checklist, in its order. Resolves to the agent that signed, or rejects with a `SignatureError`. */
export async function verifySignature(
  profile: SignatureProfile,
  message: HttpMessage,
  verifier: VerifierDependencies,
  now: number,
): Promise<string> {
  function assertCheck(passed: unknown, reason: SignatureErrorReason): asserts passed {
    if (!passed) throw new SignatureError(profile, reason);
  }

  const signature = parseSignature(profile, message);
  const algorithm = findAlgorithmByName(signature.alg);
  assertCheck(signature.tag === profile.tag, "signature_tag_invalid");
  assertCheck(algorithm, "signature_alg_not_allowed");
  assertCheck(isInWindow(signature, now), "signature_window_invalid");
  assertCheck(coversRequiredComponents(profile, signature, message), "signature_components_incomplete");

  // The cheap checks precede the cryptography.
  const candidates = await verifier.findKeys(signature.keyid);
  assertCheck(candidates.length > 0, "signature_key_unknown");
  const usableKeys = candidates.filter(({ jwk }) => isKeyUsable(profile, algorithm, jwk));
  assertCheck(usableKeys.length > 0, "signature_key_purpose_invalid");
  const activeKeys = usableKeys.filter(({ status }) => status === "active");
  assertCheck(activeKeys.length > 0, getKeyStatusError(usableKeys));
  const hasCapacity = await Promise.all(activeKeys.map(({ agent }) => verifier.hasNonceCapacity(agent)));
  assertCheck(hasCapacity.includes(true), "signature_rate_abuse");

  const base = buildSignatureBase(message, signature.components, signature.parameters);
  assertCheck(base, "target_uri_malformed");
  const [key, ...otherKeys] = candidates.filter(({ jwk }) => isSignatureValid(algorithm, jwk, base, signature.bytes));
  assertCheck(key, "signature_invalid");
  // A key that two agents publish identifies neither: one may have copied it to intercept the other's requests.
  assertCheck(otherKeys.length === 0, "signature_key_unknown");
  // The checks above only required some key with this keyid to pass.
  assertCheck(usableKeys.includes(key), "signature_key_purpose_invalid");
  assertCheck(activeKeys.includes(key), getKeyStatusError([key]));
  assertCheck(hasCapacity[activeKeys.indexOf(key)], "signature_rate_abuse");
  assertCheck(!signature.digest || signature.digest.equals(computeBodyDigest(message)), "signature_digest_mismatch");

  // After verification, so that only the key's owner can consume a nonce or fill the cache.
  const expiresAt = signature.expires * SECOND + limits.signatureSkewMs;
  assertCheck(await verifier.consumeNonce(key.agent, signature.nonce, expiresAt), "signature_replayed");
  assertCheck(!hasAmbiguousBody(message), "body_malformed");
  return key.agent;
}

function hasAmbiguousBody({ body }: HttpMessage): boolean {
  const text = decodeText(Buffer.from(body));
  return tryParseJson(text) !== undefined && hasDuplicateKeys(text);
}

function isInWindow({ created, expires }: Signature, now: number): boolean {
  const [validFrom, validUntil] = [created * SECOND, expires * SECOND];
  const isDurationValid = validUntil > validFrom && validUntil - validFrom <= limits.signatureWindowMs;
  return isDurationValid && now >= validFrom - limits.signatureSkewMs && now <= validUntil + limits.signatureSkewMs;
}

function coversRequiredComponents(
  profile: SignatureProfile,
  { components }: Signature,
  { body }: HttpMessage,
): boolean {
  const requiredComponents = profile.components.filter((name) => body.length > 0 || !BODY_COMPONENTS.includes(name));
  return requiredComponents.every((name) => components.includes(name));
}

function isKeyUsable(profile: SignatureProfile, algorithm: Algorithm, jwk: JsonWebKey): boolean {
  const canVerify = jwk.use === "sig" && Array.isArray(jwk.key_ops) && jwk.key_ops.includes("verify");
  return canVerify && profile.keyUses.some((use) => use === jwk.adcp_use) && findAlgorithmForKey(jwk) === algorithm;
}

function getKeyStatusError(keys: PublishedKey[]): SignatureErrorReason {
  return keys.some(({ status }) => status === "revoked") ? "signature_key_revoked" : "signature_revocation_stale";
}
