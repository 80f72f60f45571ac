import { expect, it } from "vitest";
import { checkMcpRegistryEntry } from "../../../../discovery/check/mcp-registry-entry.ts";
import {
  getDescriptorUrl,
  ISTO_META_KEY,
  PUBLISHER_META_KEY,
  REFERENCE_REGISTRY,
} from "../../../../schemas/rules/protocol.ts";
import { getCodes, httpClient, testNetwork } from "../../../support/discovery/check-fixtures.ts";
import { buildServer, sendJson } from "../../../support/scripted-holder.ts";

const HOST = "www.autopriklad.example";
const SERVER = buildServer(HOST, { mcpRegistryName: "example.autopriklad/intents" });

const buildEntry = (url, descriptorHost) => ({
  remotes: [{ url }],
  _meta: {
    [PUBLISHER_META_KEY]: {
      [ISTO_META_KEY]: { descriptor: getDescriptorUrl(descriptorHost), registry: REFERENCE_REGISTRY },
    },
  },
});

async function checkEntry(status, entry) {
  const mcpRegistryUrl = await testNetwork.serveHttp(({ url }, response) =>
    sendJson(
      response,
      { server: entry },
      url === "/v0.1/servers/example.autopriklad%2Fintents/versions/latest" ? status : 500,
    ),
  );
  const { result, warnings } = await checkMcpRegistryEntry(httpClient, SERVER, { mcpRegistryUrl, host: HOST });
  return [result, getCodes(warnings)];
}

it.each([
  ["matches", 200, buildEntry(SERVER.url, HOST), "match", []],
  ["has no _meta", 200, { remotes: [{ url: SERVER.url }] }, "match", ["mcp-registry-meta"]],
  ["points to another descriptor", 200, buildEntry(SERVER.url, "other.example"), "match", ["mcp-registry-meta"]],
  ["has another remote", 200, buildEntry(`${SERVER.url}/v2`, HOST), "mismatch", ["mcp-registry-entry"]],
  ["does not exist", 404, undefined, "absent", ["mcp-registry-entry"]],
])("§8: reports an entry that %s", async (_, status, entry, result, codes) => {
  expect(await checkEntry(status, entry)).toEqual([result, codes]);
});

it("rejects instead of reporting an outage as a result", async () => {
  await expect(checkEntry(503, undefined)).rejects.toThrow("status 503");
});
