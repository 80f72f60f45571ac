import { IstoError } from "../../schemas/rules/errors.ts";
import { isLoopbackUrl } from "../../schemas/rules/hosts.ts";
import { quoteText } from "../../schemas/rules/text.ts";

/** A registry's URL and pinned keys. One of the keys must have signed the list; with no keys, it may be unsigned. */
export interface Source {
  url: string;
  /** Ed25519 public keys, each as a JWK's `x`. */
  keys: string[];
  /** If set, the list must also be the latest one in the registry's transparency log. */
  log?: LogPolicy;
}

/** Keys are C2SP verifier keys, `NAME+ID+KEY`. */
export interface LogPolicy {
  /** One of them must have signed the checkpoint. */
  keys: string[];
  witnesses: string[];
  /** The number of `witnesses` that must have cosigned the checkpoint. */
  threshold: number;
}

type ErrorFactory = (reason: string) => IstoError;

// Without this, `htp:/list.example` would be read as the host "htp".
const MISTYPED_SCHEME = /^[a-z]+(:(?!\d|\/\/)|\/\/)/i;
const PIN_PARAMETERS = ["key", "log", "witness", "threshold"];
// The last base64url character has unused bits. They must be zero, so that each key has one encoding.
const SIGNING_KEY = /^[\w-]{42}[AEIMQUYcgkosw048]$/;
// The first two base64 characters encode the signature type: 0x01 for a log, and 0x04 for a witness.
const LOG_KEY = /^[^\s+\p{Cc}]+\+[0-9a-f]{8}\+A[Q-Za-f][A-Za-z\d+/]{42}$/u;
const WITNESS_KEY = /^[^\s+\p{Cc}]+\+[0-9a-f]{8}\+B[A-P][A-Za-z\d+/]{42}$/u;

/**
 * Parses `URL`, `URL#key=K1&key=K2` or `URL#key=K&log=VKEY&witness=VKEY&threshold=N`.
 * An origin or a directory URL denotes its `registry.json`.
 */
export function parseSource(input: string): Source {
  const text = String(input).trim();
  const createAddressError: ErrorFactory = (reason) =>
    new IstoError("input", `${quoteText(text)} is not a registry's address: ${reason}.`);
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || /^[./\\]|\s/.test(text) || MISTYPED_SCHEME.test(text)) {
    throw createAddressError("expected a URL such as https://example.org/registry.json");
  }
  if (url.username || url.password)
    throw new IstoError("input", "A registry's address must not contain a user name or password.");
  if (url.protocol === "http:" && !isLoopbackUrl(url))
    throw createAddressError("use HTTPS; plain HTTP is for loopback only");

  // A mistyped pin must be an error, because ignoring it would disable signature verification.
  const pin = parseFragment(url);
  const hasUnknownParameter = [...pin.keys()].some((name) => !PIN_PARAMETERS.includes(name));
  if (hasUnknownParameter || url.searchParams.has("key") || /%23key=/i.test(url.href)) {
    throw createAddressError("a pin is written URL#key=KEY, or URL#key=KEY&key=KEY");
  }
  const keys = getSortedValues(pin, "key");
  if (!keys.every((key) => SIGNING_KEY.test(key))) {
    throw createAddressError("a key is an Ed25519 public key in 43 base64url characters, as isto admin pin prints it");
  }
  const log = parseLogPolicy(pin, createAddressError);
  url.hash = "";
  if (url.pathname.endsWith("/")) url.pathname += "registry.json";
  return { url: url.href, keys, ...(log && { log }) };
}

export function formatSource({ url, keys, log }: Source): string {
  const formatParameters = (name: string, values: string[]): string[] =>
    values.map((value) => `${name}=${value.replace(/[^\w+/:.-]/gu, encodeURIComponent)}`);
  const parameters = formatParameters("key", keys);
  if (log) {
    const { keys: logKeys, witnesses, threshold } = log;
    parameters.push(...formatParameters("log", logKeys), ...formatParameters("witness", witnesses));
    parameters.push(`threshold=${threshold}`);
  }
  return parameters.length === 0 ? url : `${url}#${parameters.join("&")}`;
}

/** Unlike in a query, "+" is not a space here, because verifier keys contain it. */
export function parseFragment({ hash }: URL): URLSearchParams {
  return new URLSearchParams(hash.slice(1).replaceAll("+", "%2B"));
}

/** Any two majorities share a witness, so a registry cannot have two histories cosigned. */
export function getMajority(witnessCount: number): number {
  return Math.floor(witnessCount / 2) + 1;
}

function parseLogPolicy(pin: URLSearchParams, createError: ErrorFactory): LogPolicy | undefined {
  if ([...pin.keys()].every((name) => name === "key")) return undefined;
  const [keys, witnesses] = [getSortedValues(pin, "log"), getSortedValues(pin, "witness")];
  if (!pin.has("key") || keys.length === 0 || witnesses.length === 0) {
    throw createError("a pin with witnesses is written URL#key=KEY&log=VKEY&witness=VKEY, as isto admin pin prints it");
  }
  if (!keys.every((key) => LOG_KEY.test(key))) throw createError("log must be a log's verifier key, NAME+ID+KEY");
  if (!witnesses.every((key) => WITNESS_KEY.test(key))) {
    throw createError("witness must be a witness's verifier key, NAME+ID+KEY");
  }
  // A cosignature does not cover the key's name, so one key under two names would count twice.
  if (new Set(witnesses.map((key) => key.slice(-44))).size < witnesses.length) {
    throw createError("two witnesses have the same public key");
  }
  const [threshold = String(getMajority(witnesses.length)), ...duplicates] = pin.getAll("threshold");
  if (!/^[1-9]\d*$/.test(threshold) || Number(threshold) > witnesses.length || duplicates.length > 0) {
    throw createError(`threshold must be one integer from 1 to ${witnesses.length}, the number of witnesses`);
  }
  return { keys, witnesses, threshold: Number(threshold) };
}

function getSortedValues(pin: URLSearchParams, name: string): string[] {
  return [...new Set(pin.getAll(name))].sort();
}
