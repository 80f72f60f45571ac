import { text } from "node:stream/consumers";
import { CONSENT_LINK_TOOLS, DESCRIPTOR_PATH, REGISTRY_POINTER } from "../../schemas/rules/protocol.ts";
import { TERMS } from "./test-network.ts";

export const buildServer = (host, changes = {}) => ({
  url: `https://${host}/mcp`,
  binding: "mcp",
  profiles: ["consent-link"],
  countries: ["SK"],
  categories: ["vehicle"],
  languages: ["sk"],
  ...changes,
});

export const buildDescriptor = (host, servers = [buildServer(host)]) => ({
  operator: { name: "Auto Príklad s. r. o.", contact: "info@autopriklad.example" },
  servers,
  registry: { listing: "requested", terms: TERMS },
});

export const buildProfileTools = (
  publishSchema = { type: "object", properties: { statement: { type: "string" }, hiddenLimitEur: { type: "number" } } },
) => CONSENT_LINK_TOOLS.map((name, index) => ({ name, inputSchema: index === 0 ? publishSchema : { type: "object" } }));

export const sendJson = (response, value, status = 200, type = "application/json") =>
  response.writeHead(status, { "content-type": type }).end(JSON.stringify(value));

export const startEventStream = (response) => response.writeHead(200, { "content-type": "text/event-stream" });

export const formatEvent = (message) => `event: message\ndata: ${JSON.stringify(message)}\n\n`;

/** A script for a server that supports only revision 2026-07-28. */
export const STATELESS_SCRIPT = {
  initialize: (response, { id }) => sendJson(response, { id, error: { code: -32022, message: "Unsupported" } }, 400),
  "server/discover": (response, { id }) =>
    sendJson(response, { id, result: { supportedVersions: ["2026-07-28"], instructions: REGISTRY_POINTER } }),
};

let holderCount = 0;

/**
 * Creates a holder that passes the check, except where `script` overrides a response. `script` may define
 * `session` (the session id),
 * `descriptor(response, host)`, `tools(cursor)` → result, `reply(response, message)`, and any JSON-RPC or HTTP method
 * with `(response, request)`.
 */
export function createScriptedHolder(testNetwork, script = {}) {
  const host = `www.scripted-${++holderCount}.example`;
  const receivedRequests = [];
  const { reply = sendJson, tools = () => ({ tools: buildProfileTools() }) } = script;
  const { descriptor = (response) => sendJson(response, buildDescriptor(host)) } = script;
  testNetwork.addSite(host, async (request, response) => {
    const message = JSON.parse((await text(request)) || "{}");
    const { url: path, headers, socket } = request;
    const step = path === DESCRIPTOR_PATH ? "descriptor" : (message.method ?? request.method);
    receivedRequests.push({ step, path, headers, socket, ...message });
    if (step === "descriptor") return descriptor(response, host);
    if (script.session && step === "initialize") response.setHeader("mcp-session-id", script.session);
    if (script[step]) return script[step](response, receivedRequests.at(-1));
    if (message.id === undefined || !message.method) return response.writeHead(202).end();
    const initializeResult = {
      protocolVersion: "2025-11-25",
      capabilities: { tools: {} },
      serverInfo: { name: "scripted" },
      instructions: REGISTRY_POINTER,
    };
    const result = step === "initialize" ? initializeResult : tools(message.params?.cursor);
    return reply(response, { jsonrpc: "2.0", id: message.id, result });
  });
  return {
    host,
    url: `https://${host}/mcp`,
    receivedRequests,
    getSteps: () => receivedRequests.map(({ step }) => step),
  };
}
