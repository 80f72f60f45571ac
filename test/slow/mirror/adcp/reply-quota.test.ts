import { randomUUID } from "node:crypto";
import { afterAll, expect, it } from "vitest";
import { limits } from "../../../../schemas/rules/limits.ts";
import { startRegistryForTest } from "../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller, getOutcome } from "../../../support/mirror/adcp/caller-client.ts";
import { buildDeclarations, buildInactiveSubscriber } from "../../../support/mirror/adcp/configuration-builders.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

it("rejects a caller's syncs once its stored replies reach the daily limit, and still replays them", async () => {
  const registry = await startRegistryForTest(testNetwork);
  const [caller, otherCaller] = await Promise.all([addCaller(registry), addCaller(registry)]);
  const ext = { filler: "x".repeat(4000) };
  const url = `https://paused.example/${"x".repeat(1900)}`;
  const notification_configs = Array.from({ length: 16 }, (_, index) =>
    buildInactiveSubscriber({ subscriber_id: `s${index}`, url, ext }),
  );
  const firstRequestFields = { idempotency_key: randomUUID() };
  let result = await caller.sync({ notification_configs }, firstRequestFields);
  let byteCount = 0;
  for (; result.kind === "applied"; result = await caller.sync(buildDeclarations("f1")))
    byteCount += JSON.stringify(result).length;
  expect(result.errors).toMatchObject([
    { code: "RATE_LIMITED", message: expect.stringContaining("MB of stored sync replies") },
  ]);
  expect(byteCount / limits.replyBytesPerDay).toBeCloseTo(1, 1);
  expect(getOutcome(await caller.sync({ notification_configs }, firstRequestFields))).toBe("applied");
  expect(getOutcome(await otherCaller.sync(buildDeclarations("f1")))).toBe("applied");
});
