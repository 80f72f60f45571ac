import { createHash } from "node:crypto";
import { toCanonicalUrl } from "./canonical-url.ts";

/** Header names are lowercase, and repeated headers are joined by commas. */
export interface HttpMessage {
  method: string;
  url: string;
  headers: Record<string, string | string[] | undefined>;
  body: string | Uint8Array;
}

export function getHeader({ headers }: HttpMessage, name: string): string | undefined {
  return Object.hasOwn(headers, name) ? headers[name]?.toString().trim() : undefined;
}

export function computeBodyDigest({ body }: HttpMessage): Buffer {
  return createHash("sha256").update(body).digest();
}

/** RFC 9421 §2.5: the signed text. Undefined if the URL has no canonical form. */
export function buildSignatureBase(
  message: HttpMessage,
  components: readonly string[],
  parameters: string,
): string | undefined {
  const target = toCanonicalUrl(message.url);
  if (!target) return undefined;
  const derivedComponents = new Map([
    ["@method", message.method.toUpperCase()],
    ["@target-uri", target],
    ["@authority", new URL(target).host],
  ]);
  const lines = components.map((name) => `"${name}": ${derivedComponents.get(name) ?? getHeader(message, name)}`);
  return [...lines, `"@signature-params": ${parameters}`].join("\n");
}
