import { startIsto } from "../../cli.ts";

export const HOST_TOKEN = "0123456789abcdef0123456789abcdef";

export const getHostHeaders = (person) => ({ authorization: `Bearer ${HOST_TOKEN}`, "isto-person": person });

/** Posts one JSON-RPC request without a client library. */
export function postRequest(url, headers, message = { method: "ping" }) {
  return fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }),
  });
}

/** Resolves to the structured content of a call without a session. */
export async function postToolCall(url, headers, name, args = {}) {
  const response = await postRequest(url, headers, { method: "tools/call", params: { name, arguments: args } });
  return (await response.json()).result.structuredContent;
}

/** Resolves to the result of a `tools/call` in revision 2026-07-28, from a client that has forms. */
export async function postStatelessCall(url, authHeaders, params) {
  const revision = "2026-07-28";
  const headers = {
    ...authHeaders,
    "mcp-protocol-version": revision,
    "mcp-method": "tools/call",
    "mcp-name": params.name,
  };
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": revision,
    "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
  };
  const response = await postRequest(url, headers, { method: "tools/call", params: { ...params, _meta } });
  return (await response.json()).result;
}

/** Starts the built `isto proxy --http` with a host token. */
export async function spawnHttpProxy({ env }, args = []) {
  const proxy = startIsto(["proxy", "--http", "--port", "0", ...args], {
    env: { ...env, ISTO_HOST_TOKEN: HOST_TOKEN },
  });
  const [, url] = await proxy.waitForOutput(/"url":"(.+?)"/);
  return { ...proxy, url };
}
