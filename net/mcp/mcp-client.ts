import { limits } from "../../schemas/rules/limits.ts";
import { createProblem } from "../../schemas/rules/problems.ts";
import { exceedsDepth, isObject } from "../../schemas/rules/shape.ts";
import type { HttpClient } from "../http/http-client.ts";
import { NetworkError } from "../http/network-error.ts";
import { createProtocolError } from "./mcp-error.ts";
import { openRenewingSession } from "./renewing-session.ts";
import type { ServerMetadata } from "./session.ts";
import { createTransport, type TransportOptions } from "./transport.ts";

/** `inputSchema` is not validated, so that one invalid schema does not invalidate the tool list. */
export interface McpTool {
  name: string;
  inputSchema?: unknown;
}

export interface ToolResult {
  content: unknown[];
  structuredContent: Record<string, unknown> | undefined;
  isError: boolean;
}

interface AbortOptions {
  signal?: AbortSignal | undefined;
}

/** Every failure is a `NetworkError`. An error response of the server is its subclass `McpResponseError`. */
export interface McpConnection extends ServerMetadata {
  /** Yields one page at a time, so that a caller need not keep a long list in memory. */
  iterateToolPages(options?: AbortOptions): AsyncIterable<McpTool[]>;
  listTools(options?: AbortOptions): Promise<McpTool[]>;
  /** Resends the call only if the server reports an unknown session, and therefore has not executed it. */
  callTool(name: string, args: Record<string, unknown>, options?: AbortOptions): Promise<ToolResult>;
  /** Ends the session, if there is one. Never rejects. */
  close(): Promise<void>;
}

export async function connectMcp(
  httpClient: HttpClient,
  url: string,
  options: TransportOptions & AbortOptions = {},
): Promise<McpConnection> {
  const session = await openRenewingSession(() => createTransport(httpClient, url, options), options.signal);
  let toolsByName = new Map<string, McpTool>();

  async function* iterateToolPages({ signal }: AbortOptions = {}): AsyncIterable<McpTool[]> {
    const cursors: string[] = [];
    while (cursors.length < limits.toolPages) {
      const { tools, nextCursor } = await session.request("tools/list", { cursor: cursors.at(-1) }, { signal });
      if (!Array.isArray(tools)) throw createProtocolError("The tools/list result has no tools array.");
      yield tools.filter((tool) => isObject(tool) && typeof tool.name === "string");
      if (typeof nextCursor !== "string" || cursors.includes(nextCursor)) return;
      cursors.push(nextCursor);
    }
    throw new NetworkError(createProblem("too-many-pages"), { sent: true });
  }

  return {
    serverName: session.serverName,
    instructions: session.instructions,
    iterateToolPages,

    async listTools(options) {
      const tools = new Map<string, McpTool>();
      for await (const page of iterateToolPages(options)) {
        for (const tool of page) if (!tools.has(tool.name)) tools.set(tool.name, tool);
      }
      toolsByName = tools;
      return [...tools.values()];
    },

    async callTool(name, args, { signal } = {}) {
      const { inputSchema } = toolsByName.get(name) ?? {};
      const timeoutMs = httpClient.timeouts.toolCallMs;
      const result = await session.request("tools/call", { name, arguments: args }, { signal, inputSchema, timeoutMs });
      if (exceedsDepth(result, limits.jsonDepth)) {
        throw createProtocolError(`The tool result is nested more than ${limits.jsonDepth} levels deep.`);
      }
      return {
        content: Array.isArray(result.content) ? result.content : [],
        structuredContent: isObject(result.structuredContent) ? result.structuredContent : undefined,
        isError: result.isError === true,
      };
    },

    close: session.close,
  };
}
