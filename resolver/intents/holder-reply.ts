import type { ToolResult } from "../../net/mcp/mcp-client.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { isInScope } from "../../schemas/rules/scope.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";
import { createHolderRefusal } from "./to-refusal.ts";

// A holder's reply is untrusted, and most of it is passed to a model.

const MAX_DEPTH = 8;

export type ReplyFields = Record<string, unknown>;

/** Returns the structured content, else the text parsed as JSON, else `{ text }`. Throws a `Refusal` for `isError`. */
export function parseHolderReply(host: string, { content, structuredContent, isError }: ToolResult): ReplyFields {
  const texts = content.filter(isObject).flatMap(({ text }) => (typeof text === "string" ? text : []));
  if (isError) throw createHolderRefusal(host, sanitizeText(texts.join(" "), limits.holderTextLength));
  const fields = [structuredContent, ...texts.map(tryParseJson)].map(unwrapResult).find(Boolean);
  return fields ?? { text: texts.join(" ") };
}

/** Throws a `Refusal` for a reply that reports an error in its fields instead of setting `isError`. */
export function assertNoErrorField(host: string, fields: ReplyFields): void {
  const { success, ok, status, errors, message } = fields;
  const isFailure = success === false || ok === false || status === "error";
  const error = fields.error || (Array.isArray(errors) && errors[0]) || (isFailure && (message || fields));
  if (!error) return;
  const text = isObject(error) && typeof error.message === "string" ? error.message : error;
  throw createHolderRefusal(host, formatHolderText(text));
}

export function formatHolderText(value: unknown): string {
  return sanitizeText(
    typeof value === "string" ? value : JSON.stringify(sanitizeValue(value, 0)),
    limits.holderTextLength,
  );
}

/** The Python SDK wraps a tool's return value in `result`, even if it is JSON text. An array is wrapped likewise. */
function unwrapResult(value: unknown): ReplyFields | undefined {
  if (Array.isArray(value)) return { result: value };
  if (!isObject(value)) return undefined;
  const names = Object.keys(value);
  if (names.join() !== "result") return names.length > 0 ? value : undefined;
  const inner = typeof value.result === "string" ? tryParseJson(value.result) : value.result;
  return isObject(inner) ? inner : value;
}

/** The person enters contact data on this page, so it must be within the scope of `host` (§2.2). */
export function parseConsentUrl(host: string, value: unknown): string | undefined {
  const href = typeof value === "string" ? URL.parse(value)?.href : undefined;
  return href && href.length <= limits.urlLength && isInScope(host, href) ? href : undefined;
}

/** Sanitizes and bounds every string, and removes consent links, which only `parseConsentUrl` may pass on. */
export function sanitizeFields(fields: ReplyFields, depth = 0): ReplyFields {
  return Object.fromEntries(
    Object.entries(fields)
      .map(([name, value]) => [sanitizeText(name), sanitizeValue(value, depth + 1)] as const)
      .filter(([name]) => !/^consent[_-]?(url|link)$/i.test(name)),
  );
}

function sanitizeValue(value: unknown, depth: number): unknown {
  if (typeof value === "string") return sanitizeText(value, limits.holderTextLength);
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_DEPTH) return null;
  if (isObject(value)) return sanitizeFields(value, depth);
  return Object.values(value).map((item) => sanitizeValue(item, depth + 1));
}
