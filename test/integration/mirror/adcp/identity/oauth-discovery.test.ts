import {
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
} from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, expect, it } from "vitest";
import { startAdcpRegistry } from "../../../../support/mirror/adcp/adcp-registry.ts";
import { serveIssuer } from "../../../../support/mirror/adcp/mock-agents.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
const issuer = serveIssuer(testNetwork, "id.example");
const registry = await startAdcpRegistry(testNetwork, ["--oauth-issuer", issuer.url]);
afterAll(() => registry.stop().then(testNetwork.close));

it("RFC 9728: the official MCP client discovers the issuer from a 401, and authenticates with a token for the resource", async () => {
  const endpoint = new URL("/adcp/mcp", registry.url);
  const headers = {};
  let unauthorizedResponse;
  const recordingFetch = async (url, init) => {
    const response = await fetch(url, {
      ...init,
      headers: { ...Object.fromEntries(new Headers(init.headers)), ...headers },
    });
    if (response.status === 401) unauthorizedResponse = response;
    return response;
  };
  const client = new Client({ name: "host", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(endpoint, { fetch: recordingFetch }));
  const getPrincipal = () => client.callTool({ name: "get_principal", arguments: {} });
  await expect(getPrincipal()).rejects.toThrow();

  expect(unauthorizedResponse.headers.get("www-authenticate")).toBe(
    `Bearer resource_metadata="${registry.url}/.well-known/oauth-protected-resource/adcp/mcp"`,
  );
  const metadata = await discoverOAuthProtectedResourceMetadata(
    endpoint,
    extractWWWAuthenticateParams(unauthorizedResponse),
  );
  expect(metadata).toMatchObject({ resource: endpoint.href, authorization_servers: [issuer.url] });
  headers.authorization = `Bearer ${await issuer.signToken({ aud: metadata.resource })}`;
  expect((await getPrincipal()).structuredContent.result).toEqual({ kind: "unconfigured" });
  await client.close();
});
