import { expect, it, onTestFinished } from "vitest";
import { checkMcpRegistryEntry } from "../../../discovery/check/mcp-registry-entry.ts";
import { createHttpClient } from "../../../net/http/http-client.ts";
import { createHolder } from "../../../sandbox/holder/holder.ts";
import { serveOnLoopback } from "../../../sandbox/loopback.ts";
import { createMockMcpRegistry } from "../../../sandbox/mock-mcp-registry.ts";

it("§8: serves an entry that matches a sample holder without a warning", async () => {
  const host = "sample.example";
  const holder = createHolder({ host, operator: "Sample", mcpRegistryName: "example.sample/intents" });
  const server = await serveOnLoopback(createMockMcpRegistry([holder]));
  const httpClient = createHttpClient();
  onTestFinished(() => Promise.all([httpClient.close(), server.close()]));
  const options = { mcpRegistryUrl: server.url, host };
  expect(await checkMcpRegistryEntry(httpClient, holder.descriptor.servers[0], options)).toEqual({
    result: "match",
    warnings: [],
  });
});
