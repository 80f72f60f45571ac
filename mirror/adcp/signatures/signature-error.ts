import { IstoError } from "../../../schemas/rules/errors.ts";
import type { SignatureProfile } from "./profiles.ts";

const ERROR_MESSAGES = {
  signature_required: "The message is not signed.",
  signature_header_malformed:
    "A signature header, or a header that it covers, is malformed or ambiguous, or the nonce is under 16 bytes of base64url.",
  signature_params_incomplete: "The signature requires created, expires, nonce, keyid, alg and tag.",
  signature_tag_invalid: "The signature's tag is for another profile.",
  signature_alg_not_allowed: "The signature's algorithm must be ed25519 or ecdsa-p256-sha256.",
  signature_window_invalid: "The signature has expired, is not valid yet or lasts over 300 seconds. Check the clock.",
  signature_components_incomplete: "Sign @method, @target-uri, @authority, content-type and content-digest.",
  signature_key_unknown: "The signature's key must be published by exactly one admitted agent.",
  signature_key_purpose_invalid: "The key's use, key_ops, adcp_use or algorithm does not allow this signature.",
  signature_key_revoked: "The key has been revoked.",
  signature_revocation_stale: "The agent's JWKS or revocation list is stale, so the key may have been revoked.",
  signature_rate_abuse: "Too many messages were signed with this key in the last minutes.",
  target_uri_malformed: "The URL has no canonical form.",
  signature_invalid: "The signature does not match the message. It must cover the receiver's public URL.",
  signature_digest_mismatch: "Content-Digest does not match the body.",
  signature_replayed: "The signature nonce has already been used. Sign each attempt again.",
  body_malformed: "The signed JSON body contains a duplicate object key.",
} as const;

export type SignatureErrorReason = keyof typeof ERROR_MESSAGES;

export class SignatureError extends IstoError {
  override name = "SignatureError";
  readonly reason: SignatureErrorReason;
  /** AdCP's code, such as `request_signature_replayed`. */
  readonly code: string;

  constructor(profile: SignatureProfile, reason: SignatureErrorReason) {
    super("refused", ERROR_MESSAGES[reason]);
    this.reason = reason;
    this.code = `${profile.name}_${reason}`;
  }

  /** The `WWW-Authenticate` header of the 401. */
  get challenge(): string {
    return `Signature error="${this.code}"`;
  }
}
