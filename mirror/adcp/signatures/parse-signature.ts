import { type InnerList, isInnerList, parseDictionary, serializeInnerList } from "structured-headers";
import type { Encoding, SignatureProfile } from "./profiles.ts";
import { getHeader, type HttpMessage } from "./signature-base.ts";
import { SignatureError } from "./signature-error.ts";

/** The unverified contents of the signature headers. */
export interface Signature {
  components: string[];
  /** The last line of the signature base. */
  parameters: string;
  /** Unix seconds, like `expires`. */
  created: number;
  expires: number;
  nonce: string;
  keyid: string;
  alg: string;
  tag: string;
  bytes: Buffer;
  /** The body's SHA-256, if the signature covers it. */
  digest?: Buffer;
}

const PARAMETER_VALIDATORS = Object.entries({
  created: Number.isInteger,
  expires: Number.isInteger,
  nonce: isString,
  keyid: isString,
  alg: isString,
  tag: isString,
});
const MIN_NONCE_BYTES = 16;
const DERIVED_COMPONENTS = ["@method", "@target-uri", "@authority"];
const QUOTED_STRING = /"(?:[^"\\]|\\.)*"/g;

export function isSigned(message: HttpMessage): boolean {
  return ["signature", "signature-input"].some((name) => getHeader(message, name) !== undefined);
}

/** Parses the signature labelled sig1, or else the first. Input that two parsers could interpret differently is rejected. */
export function parseSignature(profile: SignatureProfile, message: HttpMessage): Signature {
  if (!isSigned(message)) throw new SignatureError(profile, "signature_required");
  const signature = parseHeaders(profile, message);
  if (!signature) throw new SignatureError(profile, "signature_header_malformed");
  if (PARAMETER_VALIDATORS.some(([name]) => !(name in signature))) {
    throw new SignatureError(profile, "signature_params_incomplete");
  }
  if (Buffer.from(String(signature.nonce), "base64url").length < MIN_NONCE_BYTES) {
    throw new SignatureError(profile, "signature_header_malformed");
  }
  return signature as Signature;
}

function parseHeaders(profile: SignatureProfile, message: HttpMessage): Partial<Signature> | undefined {
  const getHeaderText = (name: string): string => getHeader(message, name) ?? "";
  const input = parseSignatureInput(getHeaderText("signature-input"));
  // A host in Unicode has more than one ASCII form.
  if (!input || /^[^/]*\/\/[^/?#]*\P{ASCII}/u.test(message.url)) return undefined;
  const [items, parameters] = input.list;

  const components = items.flatMap(([name, options]) => (isString(name) && options.size === 0 ? [name] : []));
  if (new Set(components).size !== items.length) return undefined;
  if (components.some((name) => !DERIVED_COMPONENTS.includes(name) && getHeader(message, name) === undefined))
    return undefined;
  if (components.includes("content-type") && countMembers(getHeaderText("content-type")) > 1) return undefined;

  const presentValidators = PARAMETER_VALIDATORS.filter(([name]) => parameters.has(name));
  if (presentValidators.some(([name, isValid]) => !isValid(parameters.get(name)))) return undefined;

  const bytes = parseByteSequence(getHeaderText("signature"), input.label, [profile.signatureEncoding]);
  const coversDigest = components.includes("content-digest");
  const digest = coversDigest
    ? parseByteSequence(getHeaderText("content-digest"), "sha-256", profile.digestEncodings)
    : undefined;
  if (!bytes || (coversDigest && !digest)) return undefined;

  const values = Object.fromEntries(presentValidators.map(([name]) => [name, parameters.get(name)]));
  return { ...values, components, parameters: serializeInnerList(input.list), bytes, digest };
}

function parseSignatureInput(header: string): { label: string; list: InnerList } | undefined {
  try {
    const members = parseDictionary(header);
    const [label = "sig1"] = members.has("sig1") ? [] : members.keys();
    const list = members.get(label);
    // For a duplicate label the parser keeps the last member, but a proxy may have checked the first.
    return list && isInnerList(list) && members.size === countMembers(header) ? { label, list } : undefined;
  } catch {
    return undefined;
  }
}

/** One member of a dictionary of byte sequences. A structured-field parser would reject AdCP's base64url. */
function parseByteSequence(header: string, label: string, encodings: readonly Encoding[]): Buffer | undefined {
  const [member, duplicate] = header
    .split(",")
    .map((text) => text.trim())
    .filter((text) => text.startsWith(`${label}=`));
  const text = member && !duplicate ? /^[^=]+=:([^:]*):$/.exec(member)?.[1] : undefined;
  if (text === undefined) return undefined;
  // Node's decoder accepts both alphabets and skips invalid characters, so the encoding is validated by a round trip.
  const bytes = Buffer.from(text, "base64");
  return encodings.some((encoding) => bytes.toString(encoding) === text) ? bytes : undefined;
}

function countMembers(header: string): number {
  return header.replace(QUOTED_STRING, "").split(",").length;
}

function isString(value: unknown): value is string {
  return typeof value === "string";
}
