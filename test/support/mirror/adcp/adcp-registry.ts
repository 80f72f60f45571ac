import { request as httpRequest } from "node:http";
import { onTestFinished, vi } from "vitest";
import { COALESCENCE_WINDOW_MS } from "../../../../mirror/adcp/capabilities.ts";
import { startRegistryApp } from "../../registry-server.ts";
import { createCallerClient } from "./caller-client.ts";

export const AGENT_URL = "https://registry.example/adcp/mcp";
export const PUBLIC_URL_ARGUMENTS = ["--public-url", new URL(AGENT_URL).origin];

/** An in-process registry. `runAdmin` resolves to the command's result, or rejects with its error message. */
export async function startAdcpRegistry(testNetwork, args = [], options = {}) {
  const registry = await startRegistryApp(testNetwork, args, options);
  async function runAdmin(name, ...commandArgs) {
    const { status, body } = await registry.callAdmin(name, commandArgs);
    if (status !== 200) throw new Error(body.error);
    return body;
  }
  return { ...registry, runAdmin };
}

/** A registry at `AGENT_URL` that stops when the current test finishes. */
export async function startRegistryForTest(testNetwork, args = [], options = {}) {
  const registry = await startAdcpRegistry(testNetwork, [...PUBLIC_URL_ARGUMENTS, ...args], options);
  onTestFinished(() => registry.stop());
  return registry;
}

/** A registry behind a TLS reverse proxy at `host`. A mirror polls only at startup, unless `args` override that. */
export function startPublicRegistry(testNetwork, host, args = [], options = {}) {
  const defaultArgs = ["--public-url", `https://${host}`, "--sync-interval", "1h"];
  const pendingRegistry = startRegistryForTest(testNetwork, [...defaultArgs, ...args], options);
  testNetwork.addSite(host, async (request, response) => {
    const { method, headers } = request;
    const forwarded = httpRequest(`${(await pendingRegistry).url}${request.url}`, { method, headers }, (upstream) =>
      upstream.pipe(response.writeHead(upstream.statusCode, upstream.headers)),
    );
    request.pipe(forwarded.on("error", () => response.destroy()));
  });
  return pendingRegistry;
}

export function waitForLog(registry, text) {
  return vi.waitUntil(() => JSON.stringify(registry.getLogs()).includes(text), { timeout: 30_000 });
}

export async function getCapabilitiesVersion(registry) {
  const { adcp } = await createCallerClient(registry.url).callTask("get_adcp_capabilities");
  return adcp.capability_changes.capabilities_version;
}

let holderCount = 0;

/** Ends the coalescence window and lists a new holder. Resolves to the resulting capabilities_version. */
export async function listNewHolder(testNetwork, registry, options = {}) {
  registry.clock?.advance(COALESCENCE_WINDOW_MS);
  const { status } = await registry.submit(testNetwork.addHolder(`www.holder-${++holderCount}.example`, options).host);
  if (status !== 200) throw new Error(`The submission returned HTTP ${status}; expected 200.`);
  return getCapabilitiesVersion(registry);
}
