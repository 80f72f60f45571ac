import { afterAll, expect, it } from "vitest";
import { HOUR, SECOND } from "../../../../../schemas/rules/limits.ts";
import { listNewHolder, startRegistryForTest } from "../../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller } from "../../../../support/mirror/adcp/caller-client.ts";
import { buildDestination } from "../../../../support/mirror/adcp/configuration-builders.ts";
import { serveMockS3 } from "../../../../support/mirror/adcp/mock-s3.ts";
import { addReceiver, getReceivedVersions } from "../../../../support/mirror/adcp/webhook-receiver.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

async function startWithReadyDestination(options) {
  const s3 = await serveMockS3(testNetwork);
  const registry = await startRegistryForTest(testNetwork, s3.args, options);
  const caller = await addCaller(registry);
  const setActive = (active) => caller.sync({ reporting_destinations: [buildDestination({ active })] });
  s3.writeProof(await setActive(true));
  registry.clock.advance(SECOND);
  await expect.poll(caller.getFirstDestination).toMatchObject({ state: "ready" });
  const getStatus = async () => (await caller.getDeliveryStatus()).destinations[0];
  return { s3, registry, caller, setActive, getStatus };
}

it("reports a withheld feed on a ready destination, and delivers on the grant without polling", async () => {
  const { s3, registry, caller, getStatus } = await startWithReadyDestination({
    timings: { maxSleepMs: HOUR, retryDelayMs: HOUR },
  });
  expect((await caller.getFirstDestination()).issues).toMatchObject([{ code: "PERMISSION_DENIED" }]);
  expect(await caller.getDeliveryStatus()).toMatchObject({ feed: "withheld", destinations: [{ queued: 0 }] });

  await registry.runAdmin("grant-feed", caller.name);
  await expect.poll(getStatus).toMatchObject({ last_success_at: expect.any(String), queued: 0 });
  expect((await caller.getFirstDestination()).issues).toBeUndefined();
  expect(s3.countManifests("reports")).toBe(1);
});

it("keeps --report-interval across a suspension and a repeated grant", async () => {
  const { s3, registry, caller, setActive, getStatus } = await startWithReadyDestination();
  await registry.runAdmin("grant-feed", caller.name);
  await expect.poll(getStatus).toMatchObject({ last_success_at: expect.any(String) });
  await listNewHolder(testNetwork, registry);
  await setActive(false);
  await setActive(true);
  await registry.runAdmin("grant-feed", caller.name);

  const { last_success_at, next_attempt_at, queued } = await getStatus();
  expect(Date.parse(next_attempt_at) - Date.parse(last_success_at)).toBeGreaterThanOrEqual(HOUR);
  expect([queued, s3.countManifests("reports")]).toEqual([1, 1]);
  registry.clock.advance(HOUR);
  await expect.poll(() => s3.countManifests("reports")).toBe(2);
});

it("starts the retry backoff at the first failure, however long the list was unchanged", async () => {
  const { s3, registry, caller, getStatus } = await startWithReadyDestination();
  await registry.runAdmin("grant-feed", caller.name);
  await expect.poll(getStatus).toMatchObject({ last_success_at: expect.any(String) });
  registry.clock.advance(5 * HOUR);
  s3.putOverrides.reports = [503, "SlowDown"];
  await listNewHolder(testNetwork, registry);
  await expect.poll(getStatus).toMatchObject({ last_failure: "storage unavailable" });
  delete s3.putOverrides.reports;
  await expect.poll(() => s3.countManifests("reports")).toBe(2);
});

it("sends a webhook on publication, without polling", async () => {
  const registry = await startRegistryForTest(testNetwork, [], { timings: { maxSleepMs: HOUR, retryDelayMs: HOUR } });
  const [caller, receiver] = await Promise.all([addCaller(registry), addReceiver(testNetwork, registry)]);
  await caller.sync({ notification_configs: [receiver.buildSubscriber()] });
  const version = await listNewHolder(testNetwork, registry);
  await expect.poll(() => getReceivedVersions(receiver)).toContain(version);
});
