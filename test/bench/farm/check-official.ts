import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { fetch, ProxyAgent } from "undici";
import { parseDescriptor } from "../../../discovery/descriptor/parse-descriptor.ts";
import { findContactFields } from "../../../schemas/rules/contact-fields.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { CONSENT_LINK_TOOLS, getDescriptorUrl } from "../../../schemas/rules/protocol.ts";
import { checkAll, proxyUrl } from "./check-all.ts";

// Applies the same rules to the same replies. Only the HTTP and MCP clients differ.
const dispatcher = new ProxyAgent(proxyUrl);
const fetchThroughProxy = (url, options) => fetch(url, { ...options, dispatcher, redirect: "error" });
const timeoutMs = limits.requestTimeoutMs;

await checkAll(async (host) => {
  const response = await fetchThroughProxy(getDescriptorUrl(host), { signal: AbortSignal.timeout(timeoutMs) });
  const { descriptor } = parseDescriptor(new Uint8Array(await response.arrayBuffer()), host);
  const transport = new StreamableHTTPClientTransport(new URL(descriptor.servers[0].url), { fetch: fetchThroughProxy });
  const client = new Client({ name: "benchmark", version: "1.0.0" });
  await client.connect(transport, { timeout: timeoutMs });
  const { tools } = await client.listTools(undefined, { timeout: timeoutMs });
  await transport.terminateSession();
  await client.close();
  const [publishTool, ...otherTools] = CONSENT_LINK_TOOLS.map((name) => tools.find((tool) => tool.name === name));
  return otherTools.every(Boolean) && findContactFields(publishTool.inputSchema).topLevel.length === 0;
});
await dispatcher.destroy();
