import { afterAll, expect, it, onTestFinished } from "vitest";
import { findPrincipal, saveConfiguration } from "../../../../mirror/db/adcp/principal-repository.ts";
import { openStore } from "../../../../mirror/db/open.ts";
import {
  listNewHolder,
  PUBLIC_URL_ARGUMENTS,
  startRegistryForTest,
} from "../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller, createCallerClient } from "../../../support/mirror/adcp/caller-client.ts";
import { buildDeclarations } from "../../../support/mirror/adcp/configuration-builders.ts";
import { runCrashScenario, runCrashUnderLoadScenario } from "../../../support/mirror/adcp/durability-scenarios.ts";
import { serveMockS3 } from "../../../support/mirror/adcp/mock-s3.ts";
import { addReceiver } from "../../../support/mirror/adcp/webhook-receiver.ts";
import { startRegistryServer } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

it("kill -9 before the commit stores nothing, and after the commit the reply is replayed", () =>
  runCrashScenario(testNetwork, []));

it("kill -9 under concurrent syncs loses none that was acknowledged", () => runCrashUnderLoadScenario(testNetwork, []));

it("a restart resends the in-flight webhook, and announces changed features and declarations", async () => {
  let registry = await startRegistryServer(testNetwork, PUBLIC_URL_ARGUMENTS);
  onTestFinished(() => registry.stop());
  const [caller, receiver] = await Promise.all([addCaller(registry), addReceiver(testNetwork, registry)]);
  const subscriber = receiver.buildSubscriber({ event_types: ["capabilities.changed", "principal.changed"] });
  const { configuration_version } = await caller.sync({
    notification_configs: [subscriber],
    ...buildDeclarations("f1"),
  });
  const acceptWebhook = receiver.onWebhook;
  receiver.onWebhook = () => {};
  await listNewHolder(testNetwork, registry);
  await expect.poll(() => receiver.webhooks).toHaveLength(1);
  await registry.stop("SIGKILL");
  receiver.onWebhook = acceptWebhook;

  // Simulates a previous release that supported the feature.
  const { db, close } = await openStore({ dataDirectory: registry.dataDirectory });
  const { configuration } = await findPrincipal(db, caller.name);
  configuration.declarations.accepted = configuration.declarations.declared;
  await saveConfiguration(db, caller.name, configuration).finally(close);

  registry = await startRegistryForTest(testNetwork, (await serveMockS3(testNetwork)).args, {
    dataDirectory: registry.dataDirectory,
  });
  await expect
    .poll(() => receiver.webhooks.map(({ reason }) => reason).sort())
    .toEqual(["configuration_changed", "declarations_intersection_changed", "other", "other"]);
  expect(receiver.webhooks.findLast(({ reason }) => reason === "other")).toEqual(receiver.webhooks[0]);
  const current = await createCallerClient(registry.url, caller.token).getPrincipal();
  expect([current.configuration_version, current.configuration.declarations.accepted]).toEqual([
    configuration_version,
    {},
  ]);
  await expect.poll(async () => (await fetch(`${registry.adminUrl}/metrics`)).text()).toContain("isto_outbox_depth 0");
});
