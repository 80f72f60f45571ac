import { once } from "node:events";
import * as clientSdkV2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/sdk/types.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { KB, MB } from "../../../../schemas/rules/limits.ts";
import { startStalledPost } from "../../../support/mirror/stalled-post.ts";
import { startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

let testNetwork;
let registryServer;
beforeAll(async () => {
  testNetwork = await startTestNetwork();
  registryServer = await startRegistryApp(testNetwork);
  testNetwork.addHolder("old.example").descriptor.servers[0].deprecated = true;
  testNetwork.addHolder("zeta.example", { languages: ["sk", "en"] });
  testNetwork.addHolder("alpha.example");
  testNetwork.addHolder("byty.example", { countries: ["CZ"], categories: ["property"] });
  for (const name of ["zeta", "old", "byty", "alpha"]) await registryServer.submit(`${name}.example`);
});
afterAll(() => Promise.all([registryServer.stop(), testNetwork.close()]));

describe("registry.json", () => {
  it("§3 allows any origin, and is ordered by id", async () => {
    const response = await registryServer.get("/registry.json");
    expect(response.headers.get("access-control-allow-origin")).toBe("*");
    expect((await response.json()).entries.map(({ id }) => id)).toEqual([
      "alpha.example",
      "byty.example",
      "old.example",
      "zeta.example",
    ]);
    const preflight = await fetch(`${registryServer.url}/registry.json`, {
      method: "OPTIONS",
      headers: { "access-control-request-headers": "if-none-match" },
    });
    expect([preflight.status, preflight.headers.get("access-control-allow-headers")]).toEqual([204, "if-none-match"]);
  });

  it("§10 names its license and attribution", async () => {
    expect(await registryServer.getRegistry()).toMatchObject({
      version: "0.2",
      license: "CC-BY-4.0",
      attribution: `Isto Intents Registry, 127.0.0.1:${registryServer.port}`,
    });
  });

  it.each([
    ["gzip, br", "gzip"],
    ["gzip;q=0", null],
    ["identity", null],
  ])("answers Accept-Encoding %j with %s, and a known ETag with 304", async (acceptEncoding, encoding) => {
    const response = await registryServer.get("/registry.json", { "accept-encoding": acceptEncoding });
    expect([response.headers.get("content-encoding"), await response.json()]).toEqual([
      encoding,
      await registryServer.getRegistry(),
    ]);
    const revalidation = await registryServer.get("/registry.json", {
      "if-none-match": `"other", ${response.headers.get("etag")}`,
    });
    expect([revalidation.status, revalidation.headers.get("access-control-allow-origin")]).toEqual([304, "*"]);
  });

  it("sends the change sequence on GET, HEAD and 304, exposed to other origins", async () => {
    const { headers } = await registryServer.get("/registry.json");
    const headResponse = await fetch(`${registryServer.url}/registry.json`, { method: "HEAD" });
    const notModified = await registryServer.get("/registry.json", { "if-none-match": headers.get("etag") });
    expect(notModified.status).toBe(304);
    expect(Number(headers.get("isto-change-sequence"))).toBeGreaterThan(0);
    for (const response of [headResponse, notModified]) {
      expect(response.headers.get("isto-change-sequence")).toBe(headers.get("isto-change-sequence"));
    }
    expect(headers.get("access-control-expose-headers")).toContain("Isto-Change-Sequence");
  });

  it("answers HEAD with the length and no body", async () => {
    const response = await fetch(`${registryServer.url}/registry.json`, {
      method: "HEAD",
      headers: { "accept-encoding": "identity" },
    });
    expect(Number(response.headers.get("content-length"))).toBe(
      (await (await registryServer.get("/registry.json")).arrayBuffer()).byteLength,
    );
  });

  it("validates against the schemas that the server publishes", async () => {
    const ajv = new Ajv2020({ validateFormats: false });
    for (const name of await (await registryServer.get("/schemas/")).json())
      ajv.addSchema(await (await registryServer.get(`/schemas/${name}`)).json(), name);
    expect(ajv.validate("registry.schema.json", await registryServer.getRegistry())).toBe(true);
    expect(ajv.validate("report.schema.json", await registryServer.getReport())).toBe(true);
  });
});

describe("§7.4 /mcp", () => {
  async function expectWorkingFindTool(client) {
    const { tools } = await client.listTools();
    expect(tools).toMatchObject([{ name: "registry_find_holders", annotations: { readOnlyHint: true } }]);
    const callFindTool = (args) => client.callTool({ name: "registry_find_holders", arguments: args });
    const result = await callFindTool({ country: "sk", category: "vehicle" });
    expect(result.structuredContent.holders.map(({ host }) => host)).toEqual(["alpha.example", "zeta.example"]);
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    expect((await callFindTool({ country: "SK", category: "vehicle", language: "de" })).structuredContent.outcome).toBe(
      "no-match",
    );
    expect(await callFindTool({ country: "UK", category: "vehicle" })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("GB") }],
    });
    await expect(client.callTool({ name: "other", arguments: {} })).rejects.toThrow(/no such tool/);
    await client.close();
  }

  it.each(SUPPORTED_PROTOCOL_VERSIONS)("serves the 1.x client on %s", async (revision) => {
    const fetchWithRevision = (url, init) =>
      fetch(url, { ...init, body: init.body?.replace(/("protocolVersion":")[^"]+/, `$1${revision}`) });
    const transport = new StreamableHTTPClientTransport(new URL(`${registryServer.url}/mcp`), {
      fetch: fetchWithRevision,
    });
    const client = new Client({ name: "test", version: "1" });
    await client.connect(transport);
    expect(transport.protocolVersion).toBe(revision);
    await expectWorkingFindTool(client);
  });

  it.each([...clientSdkV2.SUPPORTED_PROTOCOL_VERSIONS, "2026-07-28"])(
    "serves the 2.x client on %s",
    async (revision) => {
      const options =
        revision < "2026"
          ? { supportedProtocolVersions: [revision] }
          : { versionNegotiation: { mode: { pin: revision } } };
      const client = new clientSdkV2.Client({ name: "test", version: "1" }, options);
      await client.connect(new clientSdkV2.StreamableHTTPClientTransport(new URL(`${registryServer.url}/mcp`)));
      expect(client.getNegotiatedProtocolVersion()).toBe(revision);
      await expectWorkingFindTool(client);
    },
  );

  it.each(["tools/call", "tools/list"])("sends the CORS headers with the response to %s", async (method) => {
    const response = await fetch(`${registryServer.url}/mcp`, {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { name: "registry_find_holders" } }),
    });
    expect([response.status, response.headers.get("access-control-allow-origin")]).toEqual([200, "*"]);
  });

  it.each([
    ["invalid JSON", "{", {}, 400],
    ["deep nesting", `${"[".repeat(9000)}${"]".repeat(9000)}`, {}, 400],
    ["an unknown revision", undefined, { "mcp-protocol-version": "1999-01-01" }, 400],
    ["the 2026 revision without its _meta", undefined, { "mcp-protocol-version": "2026-07-28" }, 400],
    [
      "a null id",
      '{"jsonrpc":"2.0","id":null,"method":"tools/call","params":{"name":"registry_find_holders"}}',
      {},
      400,
    ],
    ["another media type", undefined, { "content-type": "text/plain" }, 415],
  ])("refuses %s", async (_, customBody, headers, status) => {
    const body =
      customBody ??
      JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "registry_find_holders" } });
    const defaultHeaders = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    expect(
      (await fetch(`${registryServer.url}/mcp`, { method: "POST", body, headers: { ...defaultHeaders, ...headers } }))
        .status,
    ).toBe(status);
  });
});

describe("request limits", () => {
  it.each([
    ["/registry/v0/submit", "8 KB"],
    ["/registry/get-listed", "8 KB"],
    ["/mcp", "32 KB"],
  ])("refuses an oversized body at %s from its headers, and names the limit", async (path, limit) => {
    const { response } = await startStalledPost(registryServer.port, path, { declaredBytes: MB });
    expect(await response).toMatch(new RegExp(`^HTTP/1.1 413 .*limit of ${limit}`, "s"));
  });

  it("closes a connection whose body is not complete within the request timeout", async () => {
    const app = await startRegistryApp(testNetwork, [], { timings: { requestTimeoutMs: 200 } });
    onTestFinished(app.stop);
    const { response } = await startStalledPost(app.port, "/registry/v0/submit", { declaredBytes: 100, sentBytes: 99 });
    expect(await response).toMatch(/^HTTP\/1.1 408 /);
  });

  it("answers 404 without waiting for the body", async () => {
    const { socket } = await startStalledPost(registryServer.port, "/unknown", { declaredBytes: MB });
    const [chunk] = await once(socket, "data");
    socket.destroy();
    expect(String(chunk)).toMatch(/^HTTP\/1.1 404 .*access-control-allow-origin: \*/s);
  });

  it("limits concurrent large bodies without refusing small ones, and recovers when they end", async () => {
    const postBody = async (byteCount) =>
      (await fetch(`${registryServer.url}/adcp/mcp`, { method: "POST", body: "x".repeat(byteCount) })).status;
    const startUpload = () => startStalledPost(registryServer.port, "/adcp/mcp", { declaredBytes: MB });
    const uploads = await Promise.all(Array.from({ length: 33 }, startUpload));
    expect(await Promise.race(uploads.map(({ response }) => response))).toMatch(/^HTTP\/1.1 503 /);
    expect(await postBody(KB)).toBe(400);
    for (const { socket } of uploads) socket.destroy();
    await expect.poll(() => postBody(40 * KB)).toBe(400);
  });
});
