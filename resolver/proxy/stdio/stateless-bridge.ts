import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { JsonRpcMessage } from "../mcp/protocol.ts";
import { createStatelessServer } from "../mcp/stateless-server.ts";
import type { ToolService } from "../types.ts";

/** Starts the MCP SDK's server on a transport that shares stdio. Returns the function that passes it a message. */
export function createStatelessBridge(service: ToolService, send: (message: JsonRpcMessage) => void) {
  const transport: Transport = { start: async () => {}, close: async () => {}, send: async (message) => send(message) };
  serveStdio(() => createStatelessServer(service, {}), { transport, legacy: "reject" });
  return (message: JsonRpcMessage): void => transport.onmessage?.(message as JSONRPCMessage);
}
