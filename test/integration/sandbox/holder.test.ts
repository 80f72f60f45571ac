import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { fetch, ProxyAgent } from "undici";
import { afterAll, expect, it } from "vitest";
import { validate } from "../../../schemas/json/generated/holder-descriptor.ts";
import { getDescriptorUrl } from "../../../schemas/rules/protocol.ts";
import { startTestNetwork } from "../../support/test-network.ts";

const testNetwork = await startTestNetwork();
const dispatcher = new ProxyAgent(testNetwork.proxyUrl);
const fetchViaProxy = (url, init = {}) => fetch(url, { ...init, dispatcher });
afterAll(async () => {
  await dispatcher.destroy();
  await testNetwork.close();
});

async function connectClient(holder) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(holder.url), { fetch: fetchViaProxy }));
  const callTool = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
  return { client, callTool };
}

it("§2: a sample holder serves a valid descriptor over TLS", async () => {
  const holder = testNetwork.addHolder("www.cars.example");
  const descriptor = await (await fetchViaProxy(getDescriptorUrl(holder.host))).json();
  expect(descriptor).toEqual(holder.descriptor);
  expect(validate(descriptor)).toBe(true);
});

it("a sample holder tracks an intent from publishing through consent and matches to withdrawal", async () => {
  const { client, callTool } = await connectClient(
    testNetwork.addHolder("flats.example", { url: "https://mcp.flats.example/mcp" }),
  );
  const { intentCode, consentUrl } = await callTool("intent_publish_intent", { statement: "<b>byt</b>" });
  const page = await (await fetchViaProxy(consentUrl)).text();
  expect(page).toContain("&lt;b>byt");
  expect(await callTool("intent_list_matches", { intentCode })).toMatchObject({
    status: "awaiting_consent",
    matches: [],
  });

  await fetchViaProxy(consentUrl, { method: "POST" });
  const { status, matches } = await callTool("intent_list_matches", { intentCode });
  expect([status, matches.length]).toEqual(["active", 3]);
  expect((await callTool("intent_list_matches", { intentCode, since: matches[0].matchedAt })).matches).toEqual([]);
  expect(await callTool("intent_withdraw_intent", { intentCode })).toEqual({ found: true, status: "withdrawn" });
  expect(await callTool("intent_get_intent", { intentCode: "another" })).toEqual({ found: false });
  await client.close();
});

it("a sample holder accepts a limit only in its own currency, and clears its sessions on restart", async () => {
  const holder = testNetwork.addHolder("auta.example", { countries: ["CZ"] });
  const { client } = await connectClient(holder);
  const { tools } = await client.listTools();
  expect(Object.keys(tools[0].inputSchema.properties)).toEqual(["statement", "buyBy", "niceToHave", "hiddenLimitCzk"]);
  holder.restart();
  await expect(client.listTools()).rejects.toThrow("Session not found");
  await client.close();
});

it("the tunnel connects only to registered sites", async () => {
  let requestCount = 0;
  const externalUrl = await testNetwork.serveHttp((_request, response) => response.end(String(++requestCount)));
  await expect(fetchViaProxy(externalUrl.replace("http:", "https:"))).rejects.toThrow();
  await expect(fetchViaProxy(externalUrl)).rejects.toThrow();
  expect(requestCount).toBe(0);

  testNetwork.addSite("gone.example", (_request, response) => response.end("here"));
  expect(await (await fetchViaProxy("https://gone.example/")).text()).toBe("here");
  testNetwork.removeSite("gone.example");
  await expect(fetchViaProxy("https://gone.example/")).rejects.toThrow();
});
