import type { JsonWebKey } from "node:crypto";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { decodeText, parseJson } from "../../schemas/rules/json.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { exceedsDepth, isObject } from "../../schemas/rules/shape.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { hasDuplicateKeys } from "../../util/has-duplicate-keys.ts";
import type { HttpClient, RequestOptions } from "../http/http-client.ts";

/** The published documents authorize no key. Unlike a network error, this invalidates the cached keys. */
export class KeyDiscoveryError extends IstoError {
  override name = "KeyDiscoveryError";

  constructor(message: string) {
    super("refused", message);
  }
}

export interface FetchContext {
  httpClient: HttpClient;
  urlPolicy: NonNullable<RequestOptions["urlPolicy"]>;
  signal?: AbortSignal;
}

/** Resolves to the response body, or to undefined for HTTP 404 and 410. Redirects are errors. */
export async function fetchOptionalText(
  { httpClient, urlPolicy, signal }: FetchContext,
  url: string,
  maxBytes: number,
): Promise<string | undefined> {
  const headers = { accept: "application/json" };
  const { status, body } = await httpClient.request(url, { urlPolicy, signal, maxBytes, headers });
  if (status === 404 || status === 410) return undefined;
  if (status === 200) return decodeText(body);
  throw new IstoError("unavailable", `${formatUrl(url)} returned HTTP ${status}; expected 200.`);
}

export async function fetchJsonObject(
  context: FetchContext,
  url: string,
  maxBytes: number,
): Promise<Record<string, unknown>> {
  const text = await fetchOptionalText(context, url, maxBytes);
  if (text === undefined) throw new KeyDiscoveryError(`${formatUrl(url)} was not found.`);
  try {
    const document = parseJson(text);
    if (hasDuplicateKeys(text)) throw new Error("JSON with a duplicate object key");
    if (isObject(document) && !exceedsDepth(document, limits.jsonDepth)) return document;
    throw new Error(`not a JSON object with at most ${limits.jsonDepth} nesting levels`);
  } catch (cause) {
    throw new IstoError("unavailable", `${formatUrl(url)} is ${getErrorMessage(cause)}.`, { cause });
  }
}

export async function fetchJwks(context: FetchContext, url: string): Promise<JsonWebKey[]> {
  const keys = filterObjects((await fetchJsonObject(context, url, limits.keySetBytes)).keys);
  if (keys.length === 0) throw new KeyDiscoveryError(`The JWKS at ${formatUrl(url)} contains no key.`);
  return keys;
}

/** The objects in an untrusted array; empty for any other value. */
export function filterObjects(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

function formatUrl(url: string): string {
  return sanitizeText(url, limits.urlLength);
}
