import { limits } from "../../../schemas/rules/limits.ts";
import { AdcpTaskError } from "./task-error.ts";

const BUCKET_NAME = /^(?!.*\.\.)[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/;
const SCHEMA_NAME = /^(?!pg_|information_schema$)[a-z_][a-z0-9_]{0,62}$/;

const SECRET_PATTERNS = [
  /:[^/@]*@|:\/\/[^/]*:.*@/, // user:password@; an AWS secret may contain slashes
  /\b(AKIA|ASIA)[A-Z0-9]{16}\b/, // an AWS access key ID
  /(\bsig|signature|credentials?|secret|token|password|pwd|(access|account|api|private|secret)[_-]?key)=/i,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\./, // a JSON Web Token
  /-----BEGIN|bearerToken/i, // a private key or a sharing profile
];

/** secret_rejection: whether `text` appears to contain a credential. */
export function containsSecret(text: string): boolean {
  return SECRET_PATTERNS.some((pattern) => pattern.test(text));
}

/** normalization: the proof of control is bound to this canonical form. */
export function normalizeS3Location(location: string, field: string): string {
  const createError = (rule: string) => new AdcpTaskError("INVALID_REQUEST", `An S3 location must ${rule}.`, { field });
  const [scheme, authority = "", ...segments] = location.split(/\/+/).filter(Boolean);
  const bucket = authority.toLowerCase().replace(/:443$/, "");
  if (scheme?.toLowerCase() !== "s3:") throw createError("have the form s3://bucket/prefix/");
  if (!BUCKET_NAME.test(bucket)) throw createError("have a bucket name of 3 to 63 letters, digits, dots or hyphens");
  // A URL parser would resolve these segments to a path outside the prefix or the bucket.
  if (segments.some((segment) => /^\.\.?$|\\/.test(segment))) {
    throw createError('not contain a backslash, or a "." or ".." segment');
  }
  const prefix = segments.map((segment) => `${segment}/`).join("");
  if (prefix.length > limits.s3PrefixLength) {
    throw createError(`have a prefix of at most ${limits.s3PrefixLength} characters`);
  }
  return `s3://${bucket}/${prefix}`;
}

/** normalization: PostgreSQL folds an unquoted identifier to lowercase. */
export function normalizeSchemaName(location: string, field: string): string {
  const schema = location.toLowerCase();
  if (SCHEMA_NAME.test(schema)) return schema;
  const message =
    "A postgresql location must be the name of a non-system schema, without host or database: at most 63 letters, digits or underscores, not starting with a digit.";
  throw new AdcpTaskError("INVALID_REQUEST", message, { field });
}

/** `prefix` is empty or ends with a slash. */
export function parseS3Location(canonicalLocation: string): { bucket: string; prefix: string } {
  const [, , bucket = "", ...segments] = canonicalLocation.split("/");
  return { bucket, prefix: segments.join("/") };
}
