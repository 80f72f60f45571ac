export type Encoding = "base64" | "base64url";

/** One use of RFC 9421 in AdCP. */
export interface SignatureProfile {
  /** The prefix of its error codes. */
  name: "request" | "webhook";
  /** Prevents a signature for one profile from verifying under another. */
  tag: string;
  /** The components that must be covered if the message has a body. */
  components: readonly string[];
  signatureEncoding: Encoding;
  digestEncodings: readonly Encoding[];
  /** The `adcp_use` values of the keys that may sign. */
  keyUses: readonly string[];
}

export const BODY_COMPONENTS = ["content-type", "content-digest"];
const components = ["@method", "@target-uri", "@authority", ...BODY_COMPONENTS];

export const REQUEST_PROFILE: SignatureProfile = {
  name: "request",
  tag: "adcp/request-signing/v1",
  components,
  signatureEncoding: "base64",
  digestEncodings: ["base64"],
  keyUses: ["request-signing"],
};

export const WEBHOOK_PROFILE: SignatureProfile = {
  name: "webhook",
  tag: "adcp/webhook-signing/v1",
  components,
  signatureEncoding: "base64url",
  // AdCP's prose says base64url, and its vectors use base64.
  digestEncodings: ["base64", "base64url"],
  keyUses: ["request-signing", "webhook-signing"],
};
