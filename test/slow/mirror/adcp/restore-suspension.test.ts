import { afterAll, expect, it } from "vitest";
import { isCallerSuspended } from "../../../../mirror/db/adcp/caller-suspension.ts";
import { withStore } from "../../../../mirror/db/open.ts";
import { DAY, SECOND } from "../../../../schemas/rules/limits.ts";
import { listNewHolder, startRegistryForTest } from "../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller } from "../../../support/mirror/adcp/caller-client.ts";
import { buildDestination } from "../../../support/mirror/adcp/configuration-builders.ts";
import { transferThroughBackup } from "../../../support/mirror/adcp/durability-scenarios.ts";
import { serveMockS3 } from "../../../support/mirror/adcp/mock-s3.ts";
import { addReceiver, getReceivedVersions } from "../../../support/mirror/adcp/webhook-receiver.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

it("queues the webhooks and reports of each restored caller until it is resumed", async () => {
  const s3 = await serveMockS3(testNetwork);
  const original = await startRegistryForTest(testNetwork, s3.args);
  const { clock } = original;
  const [firstCaller, secondCaller] = [await addCaller(original), await addCaller(original)];
  const firstReceiver = await addReceiver(testNetwork, original);
  const secondReceiver = await addReceiver(testNetwork, original);
  await firstCaller.sync({ notification_configs: [firstReceiver.buildSubscriber()] });
  s3.writeProof(await secondCaller.sync({ reporting_destinations: [buildDestination()] }));
  clock.advance(SECOND);
  await expect.poll(secondCaller.getFirstDestination).toMatchObject({ state: "ready" });
  await secondCaller.sync({ notification_configs: [secondReceiver.buildSubscriber()] });

  const { dataDirectory } = await transferThroughBackup(original);
  const registry = await startRegistryForTest(testNetwork, s3.args, { dataDirectory, clock });
  await registry.runAdmin("grant-feed", secondCaller.name);
  const version = await listNewHolder(testNetwork, registry);
  const { body } = await registry.callAdmin("resume-callers", [], { options: { caller: firstCaller.name } });
  expect(body).toEqual({ resumed: [firstCaller.name] });
  await expect.poll(() => getReceivedVersions(firstReceiver)).toContain(version);
  expect([secondReceiver.webhooks, s3.countManifests("reports")]).toEqual([[], 0]);

  clock.advance(2 * DAY);
  expect(await registry.runAdmin("resume-callers")).toMatchObject({ resumed: [secondCaller.name] });
  await expect.poll(() => getReceivedVersions(secondReceiver)).toContain(version);
  await expect.poll(() => s3.countManifests("reports")).toBe(1);
});

it.each([
  { args: [], isSuspended: false },
  { args: ["--oauth-issuer", "https://issuer.example"], isSuspended: true },
])("without callers and with $args, leaves isSuspended $isSuspended", async ({ args, isSuspended }) => {
  const { dataDirectory } = await transferThroughBackup(await startRegistryForTest(testNetwork));
  const registry = await startRegistryForTest(testNetwork, args, { dataDirectory });
  await listNewHolder(testNetwork, registry);
  await registry.stop();
  const subject = "oauth:https://issuer.example#user";
  expect(await withStore({ dataDirectory }, ({ db }) => isCallerSuspended(db, subject))).toBe(isSuspended);
});
