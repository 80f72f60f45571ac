import { isObject } from "../../schemas/rules/shape.ts";
import type { Message } from "./messages.ts";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PLAIN_HEADER_VALUE = /^(?!=\?base64\?)[!-~]([ -~]*[!-~])?$/;

/** Revision 2026-07-28 copies the method, the tool name and each `x-mcp-header` argument into HTTP headers. */
export function buildRoutingHeaders(method: string, params: Message, inputSchema: unknown): Record<string, string> {
  return {
    "mcp-method": method,
    ...(typeof params.name === "string" && { "mcp-name": encodeHeaderValue(params.name) }),
    ...Object.fromEntries(listArgumentHeaders(inputSchema, params.arguments)),
  };
}

function listArgumentHeaders(schema: unknown, value: unknown): [name: string, value: string][] {
  if (!isObject(schema)) return [];
  const { properties, "x-mcp-header": name } = schema;
  if (isObject(value) && isObject(properties)) {
    return Object.entries(value).flatMap(([key, child]) => listArgumentHeaders(properties[key], child));
  }
  const isPrimitive = ["string", "number", "boolean"].includes(typeof value);
  return isPrimitive && typeof name === "string" && HEADER_NAME.test(name)
    ? [[`mcp-param-${name}`, encodeHeaderValue(String(value))]]
    : [];
}

function encodeHeaderValue(value: string): string {
  return PLAIN_HEADER_VALUE.test(value) ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}
