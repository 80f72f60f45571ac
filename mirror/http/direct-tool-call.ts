import type { OutgoingHttpHeaders } from "node:http";
import {
  type CallToolResult,
  classifyInboundRequest,
  isJsonContentType,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { FastifyReply, FastifyRequest } from "fastify";
import { isObject } from "../../schemas/rules/shape.ts";
import { VERSION } from "../../schemas/rules/version.ts";

// The SDK creates a server and a web Request for each message, and serializes each result again. The goal for
// registry_find_holders in docs/performance.md requires skipping both.

const MODERN_REVISION = "2026-07-28";

export interface DirectToolCall {
  id: unknown;
  args: unknown;
  isModernRevision: boolean;
}

/** Returns a well-formed call of `toolName`. Any other message is left to the SDK, which answers or rejects it. */
export function parseDirectToolCall(
  { headers }: FastifyRequest,
  message: unknown,
  toolName: string,
): DirectToolCall | undefined {
  if (!isObject(message) || message.method !== "tools/call" || !isObject(message.params)) return undefined;
  const { name, arguments: args = {}, task, _meta } = message.params;
  const hasValidEnvelope =
    message.jsonrpc === "2.0" && (typeof message.id === "string" || Number.isSafeInteger(message.id));
  if (!hasValidEnvelope || name !== toolName || task || !isObject(args)) return undefined;
  if (!isJsonContentType(headers["content-type"] ?? null)) return undefined;

  const revision = headers["mcp-protocol-version"]?.toString();
  // Only `_meta` can mark a message as modern, so a message without it skips the SDK's costly classifier.
  const kind = _meta === undefined ? "legacy" : classifyMessage(headers, message);
  const isModernRevision = kind === "modern";
  const hasValidHeaders = isModernRevision
    ? revision === MODERN_REVISION && headers["mcp-method"] === message.method && headers["mcp-name"] === name
    : kind === "legacy" && (revision === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(revision));
  return hasValidHeaders ? { id: message.id, args, isModernRevision } : undefined;
}

function classifyMessage(headers: FastifyRequest["headers"], body: unknown): string {
  return classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader: headers["mcp-protocol-version"]?.toString(),
    mcpMethodHeader: headers["mcp-method"]?.toString(),
    mcpNameHeader: headers["mcp-name"]?.toString(),
    body,
  }).kind;
}

/** The end of a JSON-RPC response, from the first field of `result`. It is the same for every request id. */
export function serializeResultSuffix(result: CallToolResult): Buffer {
  return Buffer.from(`${JSON.stringify(result).slice(1)}}`);
}

export function sendDirectResult(reply: FastifyReply, call: DirectToolCall, serverName: string, suffix: Buffer): void {
  const metadata = { [SERVER_INFO_META_KEY]: { name: serverName, version: VERSION } };
  const revisionFields = call.isModernRevision ? `"resultType":"complete","_meta":${JSON.stringify(metadata)},` : "";
  const prefix = `{"jsonrpc":"2.0","id":${JSON.stringify(call.id)},"result":{${revisionFields}`;
  reply.headers({ "content-type": "application/json", "content-length": Buffer.byteLength(prefix) + suffix.length });
  // Two writes avoid a copy of `suffix`, which can be megabytes.
  const response = reply.hijack().raw.writeHead(200, reply.getHeaders() as OutgoingHttpHeaders);
  response.cork();
  response.write(prefix);
  response.end(suffix);
}
