import { afterAll, expect, it } from "vitest";
import { parseReportConfig } from "../../../../../mirror/adcp/reports/report-config.ts";
import { SECOND } from "../../../../../schemas/rules/limits.ts";
import { startAdcpRegistry } from "../../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller } from "../../../../support/mirror/adcp/caller-client.ts";
import { buildDestination } from "../../../../support/mirror/adcp/configuration-builders.ts";
import { REGISTRY_S3_CREDENTIALS, serveMockS3 } from "../../../../support/mirror/adcp/mock-s3.ts";
import { addReceiver } from "../../../../support/mirror/adcp/webhook-receiver.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
const s3 = await serveMockS3(testNetwork);
const registry = await startAdcpRegistry(testNetwork, [...s3.args, "--s3-session-token", "session-token"]);
afterAll(() => registry.stop().then(testNetwork.close));

async function addCallerWithProof(bucket) {
  const caller = await addCaller(registry);
  s3.writeProof(await caller.sync({ reporting_destinations: [buildDestination({ location: `s3://${bucket}` })] }));
  registry.clock.advance(SECOND);
  return { ...caller, getState: async () => (await caller.getFirstDestination()).state };
}

it("stays validating while S3 fails, does not log the response body, and recovers", async () => {
  s3.putOverrides.down = [503, "SlowDown"];
  const caller = await addCallerWithProof("down");
  await expect.poll(() => JSON.stringify(registry.getLogs())).toContain("S3 PUT returned HTTP 503");
  expect(await caller.getState()).toBe("validating");
  expect(JSON.stringify(registry.getLogs())).not.toContain("Credential=");
  delete s3.putOverrides.down;
  registry.clock.advance(SECOND);
  await expect.poll(caller.getState).toBe("ready");
});

it("rejects a destination that alters the probe", async () => {
  s3.putOverrides.corrupting = "other bytes";
  await expect.poll((await addCallerWithProof("corrupting")).getState).toBe("rejected");
});

it("notifies the caller when a delivery is denied, and delivers once access is restored", async () => {
  const [caller, receiver] = await Promise.all([addCallerWithProof("closing"), addReceiver(testNetwork, registry)]);
  await expect.poll(caller.getState).toBe("ready");
  await caller.sync({ notification_configs: [receiver.buildSubscriber({ event_types: ["principal.changed"] })] });
  s3.putOverrides.closing = [403, "AccessDenied"];
  await registry.runAdmin("grant-feed", caller.name);
  await expect.poll(() => receiver.webhooks).toContainEqual(expect.objectContaining({ reason: "proof_invalidated" }));
  expect(await caller.getState()).toBe("action_required");
  delete s3.putOverrides.closing;
  expect((await caller.getDeliveryStatus()).destinations[0].last_failure).toBe("access denied");
  registry.clock.advance(SECOND);
  await expect.poll(() => s3.countManifests("closing")).toBe(1);
});

it("keeps a destination ready, and logs the error, when S3 rejects the operator's credentials", async () => {
  const caller = await addCallerWithProof("operator");
  await expect.poll(caller.getState).toBe("ready");
  s3.putOverrides.operator = [403, "InvalidAccessKeyId"];
  await registry.runAdmin("grant-feed", caller.name);
  await expect.poll(() => JSON.stringify(registry.getLogs())).toContain("HTTP 403 InvalidAccessKeyId");
  expect(await caller.getState()).toBe("ready");
});

it("reports grant_access for a bucket in another region", async () => {
  s3.putOverrides.remote = [400, "IllegalLocationConstraintException"];
  const caller = await addCallerWithProof("remote");
  await expect
    .poll(async () => (await caller.getPrincipal()).configuration.reporting_destinations[0].setup)
    .toEqual({ action: "grant_access" });
});

it("processes one caller's destination while another caller's 64 destinations hang", async () => {
  const blockedCaller = await addCaller(registry);
  const destinations = Array.from({ length: 64 }, (_, index) =>
    buildDestination({ destination_id: `d${index}`, location: "s3://hanging" }),
  );
  await blockedCaller.sync({ reporting_destinations: destinations });
  const getHangingRequests = () => s3.requests.filter(({ url }) => url.startsWith("/hanging/"));
  await expect.poll(getHangingRequests).not.toHaveLength(0);
  await expect.poll((await addCallerWithProof("quick")).getState).toBe("ready");
  expect(getHangingRequests()).toHaveLength(1);
});

it("normalizes the S3 options, and reports errors without their values", () => {
  const credentials = { s3AccessKeyId: "id", s3SecretAccessKey: `${REGISTRY_S3_CREDENTIALS.secretAccessKey}\r\n` };
  expect(parseReportConfig({}).s3).toBeUndefined();
  expect(parseReportConfig({ ...credentials, s3Endpoint: "S3.eu-central-1.amazonaws.com/" }).s3).toEqual({
    endpoint: "https://s3.eu-central-1.amazonaws.com",
    accessKeyId: "id",
    secretAccessKey: REGISTRY_S3_CREDENTIALS.secretAccessKey,
  });
  expect(() => parseReportConfig(credentials)).toThrow("requires all of");
  for (const s3Endpoint of [
    "s3://bucket",
    "https://s3.example/bucket",
    "https://id:secret@s3.example",
    "http://s3.example",
  ]) {
    expect(() => parseReportConfig({ ...credentials, s3Endpoint })).toThrow(/^--s3-endpoint must/);
  }
});

it("signs every request with the session token, and keeps a destination ready when the token expires", async () => {
  const caller = await addCallerWithProof("temporary");
  await expect.poll(caller.getState).toBe("ready");
  for (const { headers } of s3.requests) {
    expect(headers["x-amz-security-token"]).toBe("session-token");
    expect(headers.authorization).toMatch(/SignedHeaders=\S*x-amz-security-token/);
  }
  s3.putOverrides.temporary = [400, "ExpiredToken"];
  await registry.runAdmin("grant-feed", caller.name);
  await expect
    .poll(async () => (await caller.getDeliveryStatus()).destinations)
    .toMatchObject([{ last_failure: "storage unavailable", queued: 1 }]);
  expect(await caller.getState()).toBe("ready");
  expect(JSON.stringify([registry.getLogs(), await registry.runAdmin("trail")])).not.toContain("session-token");
});
