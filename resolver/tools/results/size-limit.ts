import { isObject } from "../../../schemas/rules/shape.ts";
import { sanitizeText } from "../../../schemas/rules/text.ts";
import type { ToolResult } from "../types.ts";

/** Agent apps truncate or reject results over about 25 KB. The remainder is for the JSON-RPC envelope and cursor. */
export const MAX_RESULT_BYTES = 23_000;
/** For a result's only large value, or for one item of a page. */
export const MAX_VALUE_BYTES = 12_000;
/** For a value that is repeated on every page. */
export const MAX_HEADER_BYTES = 4000;

/** A shortened link or code would not work. */
const UNTRUNCATED_FIELDS = new Set(["consentUrl", "intentCode"]);

/** An MCP result contains each value twice: as structured content, and as JSON inside a string. */
export function getWireSize(value: unknown): number {
  const json = JSON.stringify(value) ?? "";
  return Buffer.byteLength(json) + Buffer.byteLength(JSON.stringify(json));
}

/** Returns `value` itself if it fits. Otherwise halves the allowed string length and entry count until it does. */
export function truncateValue(value: unknown, maxBytes: number): unknown {
  let truncated = value;
  for (let maxLength = 1024; getWireSize(truncated) > maxBytes; maxLength /= 2) {
    if (maxLength < 2) return typeof value === "string" ? "…" : {};
    truncated = truncateDeep(value, maxLength);
  }
  return truncated;
}

/** Truncates each of the named fields to `maxBytes`, and marks the result if any changed. */
export function truncateFields(result: ToolResult, names: string[], maxBytes: number): ToolResult {
  const changedEntries = names
    .map((name) => [name, truncateValue(result[name], maxBytes)] as const)
    .filter(([name, value]) => value !== result[name]);
  return changedEntries.length > 0 ? { ...result, ...Object.fromEntries(changedEntries), truncated: true } : result;
}

function truncateDeep(value: unknown, maxLength: number): unknown {
  const maxEntryCount = Math.ceil(maxLength / 8);
  if (typeof value === "string") return sanitizeText(value, maxLength);
  if (Array.isArray(value)) return value.slice(0, maxEntryCount).map((item) => truncateDeep(item, maxLength));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .slice(0, maxEntryCount)
      .map(([name, item]) => [name, UNTRUNCATED_FIELDS.has(name) ? item : truncateDeep(item, maxLength)]),
  );
}
