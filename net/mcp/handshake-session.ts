import type { HttpHeaders } from "./endpoint.ts";
import { createProtocolError, createRevisionError } from "./mcp-error.ts";
import { CLIENT_INFO, parseServerMetadata, type Session } from "./session.ts";
import type { Transport } from "./transport.ts";

const HANDSHAKE_REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/** Opens a session with `initialize`, as the revisions up to 2025-11-25 do. */
export async function openHandshakeSession(transport: Transport, signal: AbortSignal | undefined): Promise<Session> {
  const params = { protocolVersion: HANDSHAKE_REVISIONS[0], capabilities: {}, clientInfo: CLIENT_INFO };
  const { result, head } = await transport.request("initialize", params, { headers: {}, signal });
  const sessionId = head.headers["mcp-session-id"];
  const headers: HttpHeaders = sessionId ? { "mcp-session-id": sessionId } : {};
  try {
    const { protocolVersion } = result;
    if (typeof protocolVersion !== "string") throw createProtocolError("The initialize result has no protocolVersion.");
    if (!HANDSHAKE_REVISIONS.includes(protocolVersion)) throw createRevisionError();
    headers["mcp-protocol-version"] = protocolVersion;
    await transport.notify("notifications/initialized", { headers, signal });
  } catch (error) {
    await transport.close(headers);
    throw error;
  }
  return {
    ...parseServerMetadata(result.serverInfo, result.instructions),
    hasSessionId: Boolean(sessionId),
    request: async (method, params, { signal, timeoutMs }) =>
      (await transport.request(method, params, { headers, signal, timeoutMs, notifyOnCancel: true })).result,
    close: () => transport.close(headers),
  };
}
