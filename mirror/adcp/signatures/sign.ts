import { createPublicKey, type KeyObject, randomBytes } from "node:crypto";
import { type Item, serializeInnerList } from "structured-headers";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../../schemas/rules/limits.ts";
import { createSignature, findAlgorithmForKey } from "./algorithms.ts";
import { REQUEST_PROFILE, type SignatureProfile, WEBHOOK_PROFILE } from "./profiles.ts";
import { buildSignatureBase, computeBodyDigest, type HttpMessage } from "./signature-base.ts";
import { SignatureError } from "./signature-error.ts";

export interface PrivateKey {
  /** The `kid` under which its public key is published. */
  id: string;
  privateKey: KeyObject;
}

/** Returns all headers of the webhook request. */
export function signWebhook(
  request: Pick<HttpMessage, "url" | "body">,
  key: PrivateKey,
  now: number,
): Record<string, string> {
  const headers = { "content-type": "application/json" };
  return { ...headers, ...signMessage(WEBHOOK_PROFILE, { ...request, method: "POST", headers }, key, now) };
}

/** Returns the signature headers to add to `request`. */
export function signRequest(request: HttpMessage, key: PrivateKey, now: number): Record<string, string> {
  return signMessage(REQUEST_PROFILE, request, key, now);
}

function signMessage(
  profile: SignatureProfile,
  message: HttpMessage,
  { id, privateKey }: PrivateKey,
  now: number,
): Record<string, string> {
  const algorithm = findAlgorithmForKey(createPublicKey(privateKey).export({ format: "jwk" }));
  if (!algorithm) throw new IstoError("input", "The signing key must be Ed25519 or P-256.");
  const digest = { "content-digest": `sha-256=:${computeBodyDigest(message).toString("base64")}:` };
  const headers: HttpMessage["headers"] = { ...message.headers, ...digest };
  const components = profile.components.filter((name) => name.startsWith("@") || headers[name] !== undefined);
  const created = Math.floor(now / SECOND);
  const expires = created + limits.signatureWindowMs / SECOND;
  const nonce = randomBytes(16).toString("base64url");
  const parameters = serializeInnerList([
    components.map((name): Item => [name, new Map()]),
    new Map(Object.entries({ created, expires, nonce, keyid: id, alg: algorithm.name, tag: profile.tag })),
  ]);
  const base = buildSignatureBase({ ...message, headers }, components, parameters);
  if (!base) throw new SignatureError(profile, "target_uri_malformed");
  const signature = createSignature(algorithm, privateKey, base).toString(profile.signatureEncoding);
  return { ...digest, "signature-input": `sig1=${parameters}`, signature: `sig1=:${signature}:` };
}
