import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startAdcpRegistry } from "../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller, createCallerClient } from "../../../support/mirror/adcp/caller-client.ts";
import { buildDestination } from "../../../support/mirror/adcp/configuration-builders.ts";
import { serveMockS3 } from "../../../support/mirror/adcp/mock-s3.ts";
import { getOfficialSchemaErrors, officialSchemas } from "../../../support/mirror/adcp/official-schemas.ts";
import { sampleRequest } from "../../../support/mirror/adcp/request-arbitraries.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

let testNetwork;
let registry;

beforeAll(async () => {
  testNetwork = await startTestNetwork();
  registry = await startAdcpRegistry(testNetwork, [
    "--public-url",
    "https://registry.example",
    ...(await serveMockS3(testNetwork)).args,
  ]);
});
afterAll(async () => {
  await registry.stop();
  await testNetwork.close();
});

it("lists five tools with self-contained schemas to the official MCP client, and runs them", async () => {
  const { token } = await addCaller(registry);
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${registry.url}/adcp/mcp`), { requestInit }));
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "sync_principal",
    "get_principal",
    "sync_agent_notification_configs",
    "get_adcp_capabilities",
    "get_brand_identity",
  ]);
  expect(JSON.stringify(tools)).not.toContain("$ref");
  expect(new Ajv2020({ strict: false, validateFormats: false }).validate(tools[0].inputSchema, sampleRequest)).toBe(
    true,
  );

  const request = { idempotency_key: "k".repeat(16), configuration: { reporting_destinations: [buildDestination()] } };
  const applied = await client.callTool({ name: "sync_principal", arguments: request });
  expect(JSON.parse(applied.content[0].text)).toEqual(applied.structuredContent);
  expect(applied.structuredContent).toMatchObject({ status: "completed", result: { kind: "applied" } });
  expect(
    await client.callTool({ name: "sync_principal", arguments: { configuration: { colour: "red" } } }),
  ).toMatchObject({
    isError: true,
    structuredContent: {
      status: "failed",
      adcp_error: { message: "idempotency_key is required. configuration.colour is not allowed." },
    },
  });
  await client.close();
});

describeWith({ officialSchemas }, "AdCP's official schemas", () => {
  it("accept brand.json, which links the capabilities to the webhook key", async () => {
    const anonymousClient = createCallerClient(registry.url);
    const { identity } = await anonymousClient.callTask("get_adcp_capabilities");
    const brand = await (await registry.get(new URL(identity.brand_json_url).pathname)).json();
    expect(await getOfficialSchemaErrors("brand.json", brand)).toEqual([]);
    expect(brand.agents).toMatchObject([
      {
        url: "https://registry.example/adcp/mcp",
        jwks_uri: `${identity.key_origins.webhook_signing}/.well-known/jwks.json`,
      },
    ]);
    expect(await anonymousClient.callTask("get_brand_identity", { brand_id: brand.id })).toMatchObject({
      house: { domain: "registry.example" },
      names: brand.names,
    });
    expect(await anonymousClient.callTask("get_brand_identity", { brand_id: "other" })).toMatchObject({
      errors: [{ code: "REFERENCE_NOT_FOUND" }],
    });
  });
});
