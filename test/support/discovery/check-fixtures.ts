import { checkHost } from "../../../discovery/check/check-host.ts";
import { createHttpClient } from "../../../net/http/http-client.ts";
import { formatRegistryUserAgent } from "../../../schemas/rules/protocol.ts";
import { createScriptedHolder } from "../scripted-holder.ts";
import { startTestNetwork } from "../test-network.ts";

// Shared by the test files of one worker, and closed when the worker exits.
export const testNetwork = await startTestNetwork();
export const httpClient = createHttpClient({
  proxy: testNetwork.proxyUrl,
  userAgent: formatRegistryUserAgent("https://registry.example"),
});

/** Checks a new scripted holder. `server` is the result of its first server. */
export async function checkScriptedHolder(script, client = httpClient) {
  const holder = createScriptedHolder(testNetwork, script);
  const hostCheck = await checkHost(client, holder.host);
  return { ...holder, hostCheck, server: hostCheck.servers?.[0] };
}

export const getCodes = (problems) => problems.map(({ code }) => code);

export const respondWith =
  (status, headers = {}, body = "") =>
  (response) =>
    response.writeHead(status, headers).end(body);

export const HTML_HEADERS = { "content-type": "text/html" };
