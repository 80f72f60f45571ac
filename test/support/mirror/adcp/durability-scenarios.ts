import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { signRequest } from "../../../../mirror/adcp/signatures/sign.ts";
import { restoreBackup } from "../../../../mirror/db/backup.ts";
import { SECOND } from "../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../cli.ts";
import { startRegistryServer } from "../../registry-server.ts";
import { AGENT_URL, listNewHolder, PUBLIC_URL_ARGUMENTS, startRegistryForTest } from "./adcp-registry.ts";
import { addCaller, createCallerClient, getOutcome, postToolCall } from "./caller-client.ts";
import { buildDeclarations } from "./configuration-builders.ts";
import { serveAgent } from "./mock-agents.ts";
import { addReceiver, respondWithStatus } from "./webhook-receiver.ts";

// Scenarios that run on both SQLite and PostgreSQL.

const buildSubscriptionRequest = (receiver) => ({
  idempotency_key: randomUUID(),
  configuration: { notification_configs: [receiver.buildSubscriber()] },
});

/** Sends concurrent duplicates, then concurrent syncs that expect the same version, spread over `registries`. */
export async function runConcurrentSyncScenario(testNetwork, registries) {
  const [{ token }, receiver] = await Promise.all([addCaller(registries[0]), addReceiver(testNetwork, registries[0])]);
  const callers = Array.from({ length: 12 }, (_, index) =>
    createCallerClient(registries[index % registries.length].url, token),
  );
  const request = buildSubscriptionRequest(receiver);
  const duplicates = await Promise.all(callers.map((caller) => caller.callTask("sync_principal", request)));
  expect(duplicates.filter(({ replayed }) => !replayed)).toHaveLength(1);
  for (const { result } of duplicates) expect(result).toEqual(duplicates[0].result);
  expect(receiver.challenges).toHaveLength(1);

  // Every sync passes the first version check before any of them commits.
  const pendingResponses = [];
  receiver.onChallenge = ({ challenge }, response) => {
    if (pendingResponses.push(() => response.end(JSON.stringify({ challenge }))) === callers.length)
      for (const respond of pendingResponses) respond();
  };
  const precondition = { expected_configuration_version: duplicates[0].result.configuration_version };
  const results = await Promise.all(
    callers.map((caller, index) =>
      caller.sync({ notification_configs: [receiver.buildSubscriber({ subscriber_id: `s${index}` })] }, precondition),
    ),
  );
  expect(results.map(getOutcome).sort()).toEqual([
    ...Array(11).fill("CONFLICT expected_configuration_version"),
    "applied",
  ]);
  expect((await callers[1].getPrincipal()).configuration).toEqual(
    results.find(({ kind }) => kind === "applied").configuration,
  );
  return receiver;
}

/** Sends duplicates and conflicting syncs that need no challenge, and so take no lease, spread over `registries`. */
export async function runGroupCommitScenario(registries) {
  const [duplicatingCaller, conflictingCaller] = await Promise.all([
    addCaller(registries[0]),
    addCaller(registries[0]),
  ]);
  const { configuration_version } = await conflictingCaller.sync(buildDeclarations("initial"));
  const callConcurrently = ({ token }, sendRequest) =>
    Promise.all(
      Array.from({ length: 6 }, (_, index) =>
        sendRequest(createCallerClient(registries[index % registries.length].url, token), index),
      ),
    );
  const request = { idempotency_key: randomUUID(), configuration: buildDeclarations("f1") };
  const [duplicates, results] = await Promise.all([
    callConcurrently(duplicatingCaller, (caller) => caller.callTask("sync_principal", request)),
    callConcurrently(conflictingCaller, (caller, index) =>
      caller.sync(buildDeclarations(`f${index}`), { expected_configuration_version: configuration_version }),
    ),
  ]);
  expect(duplicates.filter(({ replayed }) => !replayed)).toHaveLength(1);
  for (const { result } of duplicates) expect(result).toEqual(duplicates[0].result);
  expect(results.map(getOutcome).sort()).toEqual([
    ...Array(5).fill("CONFLICT expected_configuration_version"),
    "applied",
  ]);
  for (const [caller, result] of [
    [duplicatingCaller, duplicates[0].result],
    [conflictingCaller, results.find(({ kind }) => kind === "applied")],
  ])
    expect((await caller.getPrincipal()).configuration_version).toBe(result.configuration_version);
}

/** Kills the server while 16 callers sync continuously. Every acknowledged sync must be replayed after a restart. */
export async function runCrashUnderLoadScenario(testNetwork, args) {
  let registry = await startRegistryServer(testNetwork, args);
  onTestFinished(() => registry.stop("SIGKILL"));
  const callers = await Promise.all(Array.from({ length: 16 }, () => addCaller(registry)));
  const acknowledged = [];
  async function syncUntilKilled({ token, callTask }) {
    for (let index = 0; ; index++) {
      const request = { idempotency_key: randomUUID(), configuration: buildDeclarations(`f${index}`) };
      const reply = await callTask("sync_principal", request);
      if (acknowledged.push({ token, request, reply }) === 100) registry.child.kill("SIGKILL");
    }
  }
  await Promise.allSettled(callers.map(syncUntilKilled));
  expect(acknowledged.length).toBeGreaterThanOrEqual(100);
  await registry.completion;
  registry = await startRegistryServer(testNetwork, args, { dataDirectory: registry.dataDirectory });
  for (const { token, request, reply } of acknowledged) {
    const replay = await createCallerClient(registry.url, token).callTask("sync_principal", request);
    expect(replay).toEqual({ ...reply, replayed: true });
  }
}

/** Kills the server during a sync's challenge, and then between its commit and its reply. */
export async function runCrashScenario(testNetwork, args) {
  const startProcess = (options) => startRegistryServer(testNetwork, [...PUBLIC_URL_ARGUMENTS, ...args], options);
  let registry = await startProcess();
  onTestFinished(() => registry.stop("SIGKILL"));
  const [{ token }, receiver] = await Promise.all([addCaller(registry), addReceiver(testNetwork, registry)]);
  const [request, echoChallenge] = [buildSubscriptionRequest(receiver), receiver.onChallenge];
  receiver.onChallenge = () => registry.stop("SIGKILL");
  await expect(postToolCall(registry.url, token, "sync_principal", request)).rejects.toThrow();
  await registry.completion;
  registry = await startProcess({ dataDirectory: registry.dataDirectory });
  expect(await createCallerClient(registry.url, token).getPrincipal()).toEqual({ kind: "unconfigured" });

  receiver.onChallenge = echoChallenge;
  let lostReply;
  const relayUrl = await testNetwork.serveHttp(async (relayedRequest, response) => {
    lostReply = await createCallerClient(registry.url, token).callTask(
      "sync_principal",
      JSON.parse(await text(relayedRequest)).params.arguments,
    );
    await registry.stop("SIGKILL");
    response.destroy();
  });
  await expect(postToolCall(relayUrl, token, "sync_principal", request)).rejects.toThrow();
  registry = await startProcess({ dataDirectory: registry.dataDirectory });
  const caller = createCallerClient(registry.url, token);
  expect(await caller.callTask("sync_principal", request)).toEqual({ ...lostReply, replayed: true });
  expect((await caller.getPrincipal()).configuration_version).toBe(lostReply.result.configuration_version);
  expect(receiver.challenges).toHaveLength(2);
}

/** Queues a webhook retry, calls `transferStore`, and verifies the AdCP state on the transferred store. */
export async function runTransferScenario(testNetwork, args, transferStore) {
  const registry = await startRegistryForTest(testNetwork, args);
  const [caller, receiver] = await Promise.all([addCaller(registry), addReceiver(testNetwork, registry)]);
  const { url, key } = serveAgent(testNetwork, "buyer.example");
  await registry.runAdmin("admit-agent", url);
  await registry.runAdmin("revoke-agent-key", url, key.id);
  const request = buildSubscriptionRequest(receiver);
  const applied = await caller.callTask("sync_principal", request);
  const acceptWebhook = receiver.onWebhook;
  receiver.onWebhook = respondWithStatus(503);
  await listNewHolder(testNetwork, registry);
  await expect.poll(() => receiver.webhooks.length).toBeGreaterThan(0);
  await expect.poll(async () => (await caller.getDeliveryStatus()).subscribers[0].last_failure).toBe("HTTP 503");

  const { targetArgs = [], dataDirectory, isRestore = false } = await transferStore(registry);
  const [queuedWebhook] = receiver.webhooks.splice(0);
  receiver.onWebhook = acceptWebhook;
  const target = await startRegistryForTest(testNetwork, targetArgs, { dataDirectory, clock: registry.clock });
  target.clock.advance(20 * SECOND);
  const { status } = await postToolCall(target.url, caller.token, "get_principal", {});
  expect(status).toBe(isRestore ? 401 : 200);
  if (isRestore) await target.runAdmin("resume-callers");
  // The receiver accepts only the signing key of the first server.
  await expect.poll(() => receiver.webhooks).toContainEqual(queuedWebhook);
  const targetCaller = createCallerClient(target.url, caller.token);
  expect(await targetCaller.callTask("sync_principal", request)).toEqual({ ...applied, replayed: true });
  expect((await targetCaller.getPrincipal()).configuration).toEqual(applied.result.configuration);
  expect((await createSignedRead(key)(target)).headers.get("www-authenticate")).toContain("key_revoked");
}

export async function transferThroughBackup(registry) {
  const [file, dataDirectory] = [join(createTempDirectory(), "backup"), createTempDirectory()];
  await registry.runAdmin("backup", file);
  await registry.stop();
  await restoreBackup(file, { dataDirectory }, { actor: "test", now: registry.clock.now() });
  return { dataDirectory, isRestore: true };
}

/** Signs one get_principal request, and returns a function that sends it to a registry. */
export function createSignedRead(key) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "get_principal" } });
  const request = { method: "POST", url: AGENT_URL, headers: { "content-type": "application/json" }, body };
  const headers = { ...request.headers, ...signRequest(request, key, Date.now()) };
  return (registry) => fetch(`${registry.url}/adcp/mcp`, { ...request, headers });
}
