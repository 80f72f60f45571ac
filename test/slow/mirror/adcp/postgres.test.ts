import { afterAll, beforeAll, expect, it } from "vitest";
import {
  AGENT_URL,
  listNewHolder,
  startPublicRegistry,
  startRegistryForTest,
  waitForLog,
} from "../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller, createCallerClient } from "../../../support/mirror/adcp/caller-client.ts";
import { buildDeclarations, buildDestination } from "../../../support/mirror/adcp/configuration-builders.ts";
import {
  createSignedRead,
  runConcurrentSyncScenario,
  runGroupCommitScenario,
} from "../../../support/mirror/adcp/durability-scenarios.ts";
import { serveAgent, serveIssuer } from "../../../support/mirror/adcp/mock-agents.ts";
import { serveMockS3 } from "../../../support/mirror/adcp/mock-s3.ts";
import { getReceivedVersions } from "../../../support/mirror/adcp/webhook-receiver.ts";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { createTestClock } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

describeWith({ initdb }, "two instances on PostgreSQL", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.close());

  async function startTwoInstances(args = []) {
    const databaseArgs = ["--database", await postgres.createDatabase(), ...args];
    const clock = createTestClock();
    return Promise.all([0, 1].map(() => startRegistryForTest(testNetwork, databaseArgs, { clock })));
  }

  it("applies concurrent syncs exactly once, and sends one webhook per change", async () => {
    const registries = await startTwoInstances();
    const receiver = await runConcurrentSyncScenario(testNetwork, registries);
    const versions = [];
    for (const registry of [...registries, ...registries]) {
      versions.push(await listNewHolder(testNetwork, registry));
      await expect.poll(() => getReceivedVersions(receiver)).toEqual(versions);
    }
  });

  it("applies each sync of concurrent group commits once, and isolates their failures", async () => {
    await runGroupCommitScenario(await startTwoInstances());
  });

  it("instances with different public URLs agree on capabilities_version", async () => {
    const databaseArgs = ["--database", await postgres.createDatabase()];
    const registries = [
      await startRegistryForTest(testNetwork, databaseArgs),
      await startRegistryForTest(testNetwork, [...databaseArgs, "--public-url", "https://other.example"]),
    ];
    const version = await listNewHolder(testNetwork, registries[0]);
    const { adcp } = await createCallerClient(registries[1].url).callTask("get_adcp_capabilities");
    expect(adcp.capability_changes.capabilities_version).toBe(version);
  });

  it("accepts a signature once across instances, and an OAuth token on both", async () => {
    const issuer = serveIssuer(testNetwork, "id.example", AGENT_URL);
    const registries = await startTwoInstances(["--oauth-issuer", issuer.url]);
    const { url, key } = serveAgent(testNetwork, "buyer.example");
    await registries[0].runAdmin("admit-agent", url);
    const statuses = (await Promise.all([...registries, ...registries].map(createSignedRead(key)))).map(
      ({ status }) => status,
    );
    expect(statuses.sort()).toEqual([200, 401, 401, 401]);
    const { principal_id } = await createCallerClient(registries[0].url, await issuer.signToken()).sync(
      buildDeclarations("f1"),
    );
    expect(await createCallerClient(registries[1].url, await issuer.signToken()).getPrincipal()).toMatchObject({
      principal_id,
    });
  });

  it("probes a destination and delivers to it exactly once", async () => {
    const s3 = await serveMockS3(testNetwork);
    const [registry] = await startTwoInstances(s3.args);
    const caller = await addCaller(registry);
    await registry.runAdmin("grant-feed", caller.name);
    s3.writeProof(await caller.sync({ reporting_destinations: [buildDestination()] }));
    await expect.poll(async () => (await caller.getDeliveryStatus()).destinations[0].last_success_at).not.toBeNull();
    await registry.runAdmin("erase-principal", caller.name);
    const writtenNames = s3.requests.filter(({ method }) => method === "PUT").map(({ url }) => url.split("/").at(-1));
    expect(writtenNames).toEqual(["probe.txt", "servers.jsonl", "manifest.json"]);
  });

  it("a mirror subscribes on one instance, and receives the challenge and the webhooks on the other", async () => {
    const holders = [testNetwork.addHolder("withdrawn.example"), testNetwork.addHolder("retained.example")];
    const reference = await startPublicRegistry(testNetwork, "reference.example");
    for (const { host } of holders) await reference.submit(host);
    const { token } = await addCaller(reference);
    const args = [
      "--upstream",
      "https://reference.example/registry.json",
      "--database",
      await postgres.createDatabase(),
    ];
    // Only this instance is behind the webhook URL, and its own API key is invalid.
    const receiver = await startPublicRegistry(testNetwork, "mirror.example", [
      ...args,
      "--upstream-token",
      "isto_invalid",
    ]);
    const subscriptionArgs = ["--webhook-url", "https://mirror.example/adcp/webhook", "--upstream-token", token];
    const subscriber = await startPublicRegistry(testNetwork, "second.mirror.example", [...args, ...subscriptionArgs]);
    await waitForLog(subscriber, "subscribed to upstream");
    await expect.poll(subscriber.getHosts).toHaveLength(2);

    holders[0].withdraw();
    await reference.runAdmin("recheck", holders[0].host);
    for (const { getHosts } of [receiver, subscriber]) await expect.poll(getHosts).toEqual([holders[1].host]);
  });
});
