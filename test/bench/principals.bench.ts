import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import pLimit from "p-limit";
import { createTempDirectory } from "../support/cli.ts";
import setup from "../support/global-setup.ts";
import { compareCosts, measureMs, printRow } from "./measure.ts";

const SUBSCRIBER_COUNT = 1000;
const SUBSCRIBERS_PER_CALLER = 16;

const teardown = await setup();
const { startTestNetwork } = await import("../support/test-network.ts");
const { startRegistryServer } = await import("../support/registry-server.ts");
const { addCaller } = await import("../support/mirror/adcp/caller-client.ts");
const testNetwork = await startTestNetwork();
const registryServer = await startRegistryServer(testNetwork);

/** On node:http, since `fetch` takes longer than either server does. */
async function callTool({ url = registryServer.url, token }, name, args = {}) {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } });
  const [response] = await once(request(`${url}/adcp/mcp`, { method: "POST", headers }).end(body), "response");
  const reply = await text(response);
  if (!reply.includes('"status":"completed"')) throw new Error(reply);
}
const syncPrincipal = (caller, configuration) =>
  callTool(caller, "sync_principal", { idempotency_key: randomUUID(), configuration });

const pendingHosts = new Set();
let resolveAllNotified;
const allNotified = new Promise((resolve) => {
  resolveAllNotified = resolve;
});

/** Each has a host of its own, and every tenth never answers a webhook. */
function createSubscriber(index) {
  const host = `subscriber-${index}.example`;
  const isUnresponsive = index % 10 === 0;
  if (!isUnresponsive) pendingHosts.add(host);
  testNetwork.addSite(host, async (request, response) => {
    const { challenge } = await json(request);
    // A real change comes long after the challenge, and finds no connection open.
    if (challenge) return response.writeHead(200, { connection: "close" }).end(JSON.stringify({ challenge }));
    if (isUnresponsive) return;
    response.writeHead(204).end();
    if (pendingHosts.delete(host) && pendingHosts.size === 0) resolveAllNotified();
  });
  return { subscriber_id: host, url: `https://${host}/hook`, event_types: ["capabilities.changed"] };
}

const subscribers = Array.from({ length: SUBSCRIBER_COUNT }, (_, index) => createSubscriber(index));
const subscriberBatches = Array.from({ length: Math.ceil(SUBSCRIBER_COUNT / SUBSCRIBERS_PER_CALLER) }, () =>
  subscribers.splice(0, SUBSCRIBERS_PER_CALLER),
);
const callers = await pLimit(2).map(subscriberBatches, async (notification_configs) => {
  const caller = await addCaller(registryServer);
  await syncPrincipal(caller, { notification_configs });
  return caller;
});

let callIndex = 0;
const getPrincipal = (caller) => callTool(caller, "get_principal");
const syncDeclarations = (caller) =>
  syncPrincipal(caller, { declarations: { experimental_features: [`f${callIndex}`] } });

/** The elapsed time per call, with `concurrency` in flight. Rotating through `callerPool` avoids the quotas. */
async function measureCalls(callerPool, sendRequest, concurrency) {
  const callsPerWorker = concurrency === 1 ? 100 : 20;
  const runWorker = () => measureMs(() => sendRequest(callerPool[callIndex++ % callerPool.length]), callsPerWorker);
  const elapsedMs = await measureMs(() => Promise.all(Array.from({ length: concurrency }, runWorker)));
  return elapsedMs / (concurrency * callsPerWorker);
}

for (const [storeName, baselineName] of [
  ["sqlite", "the official SDK, with a SQLite transaction for each sync"],
  ["journal", "the official SDK, with a Map and an fdatasync of a journal for each sync"],
]) {
  const child = fork(join(import.meta.dirname, "servers/principal-baseline.ts"), [storeName, createTempDirectory()]);
  const [url] = await once(child, "message");
  const baselineCallers = callers.map(({ token }) => ({ url, token }));
  for (const [index, caller] of baselineCallers.entries())
    await syncPrincipal(caller, { notification_configs: subscriberBatches[index] });

  for (const [operation, sendRequest, concurrency, goal] of [
    ["`sync_principal`, 32 callers", syncDeclarations, 32, "2x"],
    ["`sync_principal`, 1 caller", syncDeclarations, 1],
    ["`get_principal`, 1 caller", getPrincipal, 1],
  ]) {
    const [isto, baseline] = [callers, baselineCallers].map(
      (callerPool) => () => measureCalls(callerPool, sendRequest, concurrency),
    );
    await compareCosts({ isto, baseline, pairCount: 2 }); // Warm-up.
    printRow({ operation, baselineName, goal, ...(await compareCosts({ isto, baseline })) });
  }
  child.disconnect();
}

const { host } = testNetwork.addHolder("www.news.example");
printRow({
  operation: "From a submission until 900 of 1,000 subscribers are notified, while 100 hang",
  isto: await measureMs(() => Promise.all([registryServer.submit(host), allNotified])),
  goal: "10 s",
});

await registryServer.stop();
await testNetwork.close();
teardown();
