import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { sendJson } from "../loopback.ts";

export type McpSessions = Map<string, StreamableHTTPServerTransport>;

/** Streamable HTTP with sessions. A request without a session id gets a new transport, which accepts only `initialize`. */
export async function handleMcpRequest(
  sessions: McpSessions,
  createServer: () => McpServer,
  request: IncomingMessage,
  response: ServerResponse,
  message: unknown,
): Promise<void> {
  const sessionId = request.headers["mcp-session-id"];
  const transport =
    sessionId === undefined ? await createSession(sessions, createServer()) : sessions.get(String(sessionId));
  if (transport) return transport.handleRequest(request, response, message);
  const error = { code: -32001, message: "Session not found" };
  sendJson(response, 404, { jsonrpc: "2.0", error, id: null });
}

async function createSession(sessions: McpSessions, server: McpServer): Promise<StreamableHTTPServerTransport> {
  const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
    onsessionclosed: (id) => void sessions.delete(id),
  });
  await server.connect(transport);
  return transport;
}
