import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import type { Descriptor } from "../../schemas/json/generated/holder-descriptor.ts";
import { CONSENT_LINK, DESCRIPTOR_PATH, PROTOCOL_VERSION } from "../../schemas/rules/protocol.ts";
import { sendJson } from "../loopback.ts";
import { handleConsentRequest } from "./consent-page.tsx";
import { createHolderServer } from "./holder-server.ts";
import type { Intents } from "./intents.ts";
import { handleMcpRequest, type McpSessions } from "./mcp-sessions.ts";
import type { HolderProfile } from "./profile.ts";

/** A minimal listing portal: a descriptor, an MCP server and a consent page. */
export interface SampleHolder {
  profile: HolderProfile;
  descriptor: Descriptor;
  intents: Intents;
  sessions: McpSessions;
}

export function createHolder(profile: HolderProfile): SampleHolder {
  return { profile, descriptor: buildDescriptor(profile), intents: new Map(), sessions: new Map() };
}

export function buildDescriptor(profile: Omit<HolderProfile, "currency">): Descriptor {
  const { host, operator, url = `https://${host}/mcp`, countries, categories, languages, mcpRegistryName } = profile;
  const server = { url, binding: "mcp", profiles: [CONSENT_LINK], countries, categories, languages };
  return {
    version: PROTOCOL_VERSION,
    operator: { name: operator, contact: `info@${host.replace(/^www\./, "")}` },
    servers: [{ ...server, ...(mcpRegistryName && { mcpRegistryName }) }],
    registry: { listing: "requested" },
  };
}

/** Resolves to the parsed request body, or to undefined if it is not JSON. */
export function readJsonBody(request: IncomingMessage): Promise<unknown> {
  return json(request).catch(() => undefined);
}

export async function handleHolderRequest(
  { profile, descriptor, intents, sessions }: SampleHolder,
  request: IncomingMessage,
  response: ServerResponse,
  message: unknown,
): Promise<unknown> {
  const path = request.url?.split("?")[0] ?? "";
  if (path === DESCRIPTOR_PATH) return sendJson(response, 200, descriptor);
  if (path.endsWith("/mcp")) {
    return handleMcpRequest(sessions, () => createHolderServer(profile, intents), request, response, message);
  }
  const intent = [...intents.values()].find(({ consentPath }) => consentPath === path);
  if (intent) return handleConsentRequest(profile, intent, request.method, response);
  return response.writeHead(404, { "content-type": "text/plain" }).end("Not found\n");
}
