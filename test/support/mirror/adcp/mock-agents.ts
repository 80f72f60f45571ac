import { json } from "node:stream/consumers";
import { SignJWT } from "jose";
import { generateKey } from "./signing.ts";

/** Serves JSON documents by path. A function computes the document from the request body; a number is an HTTP status. */
export function serveDocuments(testNetwork, host, documents) {
  const site = { documents, requests: [] };
  testNetwork.addSite(host, async (request, response) => {
    site.requests.push(request.url);
    const entry = documents[request.url] ?? 404;
    const document =
      typeof entry === "function"
        ? await entry(request.method === "POST" && (await json(request)), request, response)
        : entry;
    if (typeof document === "number") return response.writeHead(document, { location: "/elsewhere" }).end();
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(typeof document === "string" ? document : JSON.stringify(document));
  });
  return site;
}

/** A minimal MCP server. `callTool(name, args)` returns the tool's result. */
export const createMcpResponder =
  (callTool) =>
  async ({ id, method, params }) => {
    if (id === undefined) return 202;
    const resultBuilders = {
      initialize: () => ({ protocolVersion: "2025-11-25", capabilities: {}, serverInfo: { name: "agent" } }),
      "tools/list": () => ({ tools: [] }),
      "tools/call": () => callTool(params.name, params.arguments),
    };
    return { jsonrpc: "2.0", id, result: await resultBuilders[method]() };
  };

/** An AdCP agent with a valid discovery chain from its capabilities to its key. Tests may mutate every document. */
export function serveAgent(testNetwork, host, tasks = {}) {
  const origin = `https://${host}`;
  const url = `${origin}/adcp/mcp`;
  const key = generateKey("key-1");
  const identity = {
    brand_json_url: `${origin}/.well-known/brand.json`,
    key_origins: { request_signing: origin, webhook_signing: origin },
  };
  const brand = { agents: [{ type: "buying", id: "buyer", url }] };
  const jwks = { keys: [key.jwk] };
  const taskHandlers = { get_adcp_capabilities: () => ({ identity }), ...tasks };
  const site = serveDocuments(testNetwork, host, {
    "/adcp/mcp": createMcpResponder(async (name, args) => ({
      content: [],
      structuredContent: await taskHandlers[name](args),
    })),
    "/.well-known/brand.json": brand,
    "/.well-known/jwks.json": jwks,
  });
  return { ...site, url, key, identity, brand, jwks };
}

/** An OAuth issuer. `signToken(claims)` returns an access token for `audience` that expires an hour after `now()`. */
export function serveIssuer(testNetwork, host, audience, now = Date.now) {
  const url = `https://${host}/realm`;
  const key = generateKey("issuer-1", "P-256");
  const jwks = { keys: [key.jwk] };
  const site = serveDocuments(testNetwork, host, {
    "/realm/.well-known/openid-configuration": { issuer: url, jwks_uri: `${url}/keys` },
    "/realm/keys": jwks,
  });
  const signToken = (claims = {}, signingKey = key) =>
    new SignJWT({ iss: url, aud: audience, sub: "user-1", client_id: "app", exp: now() / 1000 + 3600, ...claims })
      .setProtectedHeader({ alg: "ES256", kid: signingKey.id })
      .sign(signingKey.privateKey);
  return { ...site, url, jwks, signToken };
}
