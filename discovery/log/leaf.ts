import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import canonicalize from "canonicalize";
import { decodeText } from "../../schemas/rules/json.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";
import { createLogFormatError } from "./encoding.ts";

export const SHA256_HEX = /^[0-9a-f]{64}$/;

/**
 * A leaf is permanent, so it contains no operator name, contact or accusation. Those are in its object, which can be
 * deleted. `time` is ISO 8601, and `object` is a hex SHA-256.
 */
export type Leaf =
  /** The object is the host's entry. */
  | { type: "listed" | "changed" | "reinstated"; time: string; host: string; object: string }
  | { type: "withdrawn"; time: string; host: string; object?: undefined }
  /** It has an object only if the registry's operator removed the host. */
  | { type: "removed"; time: string; host: string; object?: string }
  | { type: "verdict"; time: string; host: string; object: string }
  /** `object` is the list digest. No stored object has that hash. */
  | { type: "snapshot"; time: string; host?: undefined; object: string };

export type LeafType = Leaf["type"];

/** RFC 8785 JSON, and the hex SHA-256 by which a leaf refers to it. */
export interface LogObject {
  sha256: string;
  body: string;
}

const REQUIRED_FIELDS: Record<LeafType, ("host" | "object")[]> = {
  listed: ["host", "object"],
  changed: ["host", "object"],
  reinstated: ["host", "object"],
  withdrawn: ["host"],
  removed: ["host"],
  verdict: ["host", "object"],
  snapshot: ["object"],
};

/** The keys are written in sorted order, which gives RFC 8785 JSON. */
export function serializeLeaf({ host, object, time, type }: Leaf): string {
  return JSON.stringify({ host, object, time, type });
}

export function encodeLeaf(leaf: Leaf): Uint8Array {
  return utf8ToBytes(serializeLeaf(leaf));
}

/** Returns `undefined` for a leaf of a later version's type, and throws if the leaf is malformed. */
export function decodeLeaf(bytes: Uint8Array): Leaf | undefined {
  const fields = tryParseJson(decodeText(bytes));
  if (!isObject(fields) || typeof fields.type !== "string") throw createLogFormatError("leaf", "expected a type");
  if (!Object.hasOwn(REQUIRED_FIELDS, fields.type)) return undefined;
  const { type, time, host, object } = fields;
  const isValid =
    typeof time === "string" &&
    /^\d{4}-\d\d-\d\dT[\d:.]{8,12}Z$/.test(time) &&
    Date.parse(time) >= 0 &&
    (host === undefined || (typeof host === "string" && /^[\w.-]{1,253}$/.test(host))) &&
    (object === undefined || (typeof object === "string" && SHA256_HEX.test(object))) &&
    REQUIRED_FIELDS[type as LeafType].every((name) => fields[name] !== undefined);
  if (!isValid) throw createLogFormatError(`${type} leaf`, "its time, host or object is missing or malformed");
  return { type, time, ...(host !== undefined && { host }), ...(object !== undefined && { object }) } as Leaf;
}

export function hashText(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text)));
}

export function createLogObject(value: object): LogObject {
  const body = String(canonicalize(value));
  return { sha256: hashText(body), body };
}

/** For content that could be guessed from its hash after the object is deleted, such as a class or a verdict. */
export function createSaltedLogObject(value: object): LogObject {
  return createLogObject({ ...value, salt: bytesToHex(crypto.getRandomValues(new Uint8Array(16))) });
}
