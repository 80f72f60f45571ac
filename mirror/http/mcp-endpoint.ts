import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  type AuthInfo,
  type CallToolResult,
  createMcpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Tool,
} from "@modelcontextprotocol/server";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { getErrorMessage } from "../../schemas/rules/errors.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { exceedsDepth } from "../../schemas/rules/shape.ts";
import { VERSION } from "../../schemas/rules/version.ts";
import { parseJsonBody } from "./fastify-app.ts";

export interface McpTool<Context> {
  name: string;
  title?: string;
  description: string;
  inputSchema: Record<string, unknown>;
  outputSchema?: Record<string, unknown>;
  annotations?: Tool["annotations"];
  /** `args` are not validated. */
  call(args: unknown, context: Context): CallToolResult | Promise<CallToolResult>;
}

export interface McpEndpoint<Context> {
  name: string;
  instructions: string;
  tools: McpTool<Context>[];
  /** `limits.requestBodyBytes` by default. */
  bodyLimit?: number;
  /** Runs before each message. Resolves to the tools' context, or sends a reply and resolves to undefined. */
  authorize?(request: FastifyRequest, reply: FastifyReply, message: unknown): Promise<Context | undefined>;
  /** Runs after `authorize`. Resolves to true if it has sent the reply, so that the SDK is skipped. */
  intercept?(request: FastifyRequest, reply: FastifyReply, message: unknown, context: Context): Promise<boolean>;
}

/** A stateless, tools-only MCP server, for every protocol revision that the official SDK supports. */
export function registerMcpEndpoint<Context>(app: FastifyInstance, path: string, endpoint: McpEndpoint<Context>): void {
  const { name, instructions, tools, bodyLimit, authorize, intercept } = endpoint;
  const toolDefinitions = tools.map(({ call: _, ...definition }) => definition as Tool);

  const sdkHandler = createMcpHandler(({ authInfo }) => {
    const server = new Server({ name, version: VERSION }, { capabilities: { tools: {} }, instructions });
    server.setRequestHandler("tools/list", () => ({ tools: toolDefinitions }));
    server.setRequestHandler("tools/call", ({ params }) => {
      const tool = tools.find((candidate) => candidate.name === params.name);
      if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool; see tools/list.");
      return tool.call(params.arguments ?? {}, authInfo?.extra?.context as Context);
    });
    return server;
  });
  const handleWithSdk = toNodeHandler(sdkHandler);
  app.addHook("preClose", () => sdkHandler.close());

  app.post(path, { bodyLimit }, async (request, reply) => {
    let message: unknown;
    try {
      message = parseJsonBody(request);
      if (exceedsDepth(message, limits.jsonDepth)) throw new Error(`nested more than ${limits.jsonDepth} deep`);
    } catch (error) {
      const errorMessage = `The body is ${getErrorMessage(error)}.`;
      return reply.code(400).send(createJsonRpcError(ProtocolErrorCode.ParseError, errorMessage));
    }
    const context = await authorize?.(request, reply, message);
    if ((authorize && context === undefined) || (await intercept?.(request, reply, message, context as Context)))
      return reply;

    const auth: AuthInfo = { token: "", clientId: "", scopes: [], extra: { context } };
    // The SDK writes to the raw response, which lacks the headers that hooks have set on the reply.
    for (const [headerName, value] of Object.entries(reply.getHeaders())) reply.raw.setHeader(headerName, value ?? "");
    return handleWithSdk(Object.assign(request.raw, { auth }), reply.hijack().raw, message);
  });

  app.route({
    method: ["GET", "DELETE"],
    url: path,
    handler(_request, reply) {
      const errorMessage = "This MCP server is stateless. Send each message with POST.";
      reply.code(405).header("allow", "POST").send(createJsonRpcError(ProtocolErrorCode.InvalidRequest, errorMessage));
    },
  });
}

function createJsonRpcError(code: number, message: string): object {
  return { jsonrpc: "2.0", id: null, error: { code, message } };
}
