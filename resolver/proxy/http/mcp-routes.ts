import { createMcpHandler } from "@modelcontextprotocol/server";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { limits, MINUTE, SECOND } from "../../../schemas/rules/limits.ts";
import { exceedsDepth, isObject } from "../../../schemas/rules/shape.ts";
import { isStatelessRequest } from "../mcp/protocol.ts";
import { createStatelessServer } from "../mcp/stateless-server.ts";
import type { ToolService } from "../types.ts";
import type { Authenticator } from "./authenticators.ts";
import { HttpError } from "./http-error.ts";
import { createRateLimiter } from "./person-limits.ts";
import { createSessionTransport } from "./session-transport.ts";

export const MCP_PATH = "/mcp";

export interface McpRouteDependencies {
  service: ToolService;
  authenticate: Authenticator;
  getOrigin(): string;
  callsPerMinute: number;
}

/** The MCP endpoint. Every request is authenticated before its body is read. */
export function addMcpRoutes(app: FastifyInstance, dependencies: McpRouteDependencies): void {
  const { service, authenticate, getOrigin, callsPerMinute } = dependencies;
  const sessionTransport = createSessionTransport(service);
  const statelessHandler = createMcpHandler(
    ({ authInfo }) => createStatelessServer(service, { person: authInfo?.clientId }),
    {
      legacy: "reject",
    },
  );
  const countCall = createRateLimiter(callsPerMinute, MINUTE);
  const getPerson = (request: FastifyRequest) => request.getDecorator<string>("person");

  async function onRequest(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    reply.header("cache-control", "no-store");
    const { origin } = request.headers;
    // MCP requires this check against DNS rebinding.
    if (origin !== undefined && origin !== getOrigin())
      throw new HttpError(403, "The Origin header is not this server's.");
    request.setDecorator("person", await authenticate(request.headers));
  }

  async function handleStatelessRequest(request: FastifyRequest, reply: FastifyReply): Promise<Response> {
    // In revision 2026-07-28 a client cancels a request by disconnecting.
    const disconnection = new AbortController();
    reply.raw.once("close", () => reply.raw.writableEnded || disconnection.abort());
    const headers = request.headers as Record<string, string>;
    const webRequest = new Request(new URL(MCP_PATH, getOrigin()), {
      method: "POST",
      headers,
      signal: disconnection.signal,
    });
    const authInfo = { token: "", clientId: getPerson(request), scopes: [] };
    return statelessHandler.fetch(webRequest, { authInfo, parsedBody: request.body });
  }

  app.decorateRequest("person", "");
  app.post(MCP_PATH, { onRequest }, (request, reply) => {
    const message = request.body;
    if (!isObject(message) || message.jsonrpc !== "2.0" || exceedsDepth(message, limits.jsonDepth)) {
      throw new HttpError(400, `The body must be one JSON-RPC 2.0 message, nested at most ${limits.jsonDepth} deep.`);
    }
    const retryAfterMs = message.method === "tools/call" ? countCall(getPerson(request)) : 0;
    if (retryAfterMs > 0) {
      const headers = { "retry-after": String(Math.ceil(retryAfterMs / SECOND)) };
      throw new HttpError(429, `A person can make at most ${callsPerMinute} tool calls per minute.`, headers);
    }
    if (isStatelessRequest(message)) return handleStatelessRequest(request, reply);
    return sessionTransport.handlePost(request, reply, message, getPerson(request));
  });
  app.delete(MCP_PATH, { onRequest }, (request, reply) => {
    sessionTransport.handleDelete(request, getPerson(request));
    return reply.code(204).send();
  });
  app.get(MCP_PATH, { onRequest }, () => {
    throw new HttpError(405, "This server offers no standalone event stream.", { allow: "POST, DELETE" });
  });
  app.addHook("onClose", () => statelessHandler.close());
}
