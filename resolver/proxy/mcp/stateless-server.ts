import { CLIENT_CAPABILITIES_META_KEY, ProtocolError, Server, type Tool } from "@modelcontextprotocol/server";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { INSTRUCTIONS } from "../../tools/instructions.ts";
import type { ToolCall, ToolService } from "../types.ts";
import {
  hasViewCapability,
  listTools,
  readResource,
  VIEW_RESOURCE,
  VIEW_SERVER_CAPABILITIES,
} from "./apps-extension.ts";
import { ERROR_CODES, hasFormCapability, SERVER_INFO } from "./protocol.ts";

/** The MCP SDK's server, for revision 2026-07-28. */
export function createStatelessServer(service: ToolService, scope: ToolCall["scope"]): Server {
  const capabilities = { tools: {}, ...(service.loadViewHtml && VIEW_SERVER_CAPABILITIES) };
  const server = new Server(SERVER_INFO, { capabilities, instructions: INSTRUCTIONS });
  server.setRequestHandler("tools/list", (_request, { mcpReq }) => ({
    tools: listTools(service, hasViewCapability(getClientCapabilities(mcpReq.envelope))) as Tool[],
  }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
    const clientCapabilities = getClientCapabilities(mcpReq.envelope);
    return service
      .handleCall({
        name: params.name,
        args: params.arguments ?? {},
        scope,
        signal: mcpReq.signal,
        revision: server.getNegotiatedProtocolVersion() ?? "",
        supportsForms: hasFormCapability(clientCapabilities),
        supportsView: hasViewCapability(clientCapabilities),
        requestState: mcpReq.requestState(),
        inputResponses: mcpReq.inputResponses,
      })
      .catch((error) => {
        throw error instanceof IstoError ? new ProtocolError(ERROR_CODES.invalidParams, error.message) : error;
      });
  });
  if (service.loadViewHtml) addResourceHandlers(server, service);
  return server;
}

function addResourceHandlers(server: Server, service: ToolService): void {
  server.setRequestHandler("resources/list", () => ({ resources: [VIEW_RESOURCE] }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("resources/read", async ({ params }) => {
    const result = await readResource(service, params.uri);
    if (!result) throw new ProtocolError(ERROR_CODES.invalidParams, "Unknown resource.");
    return result;
  });
}

function getClientCapabilities(envelope: Record<string, unknown> = {}): unknown {
  return envelope[CLIENT_CAPABILITIES_META_KEY];
}
