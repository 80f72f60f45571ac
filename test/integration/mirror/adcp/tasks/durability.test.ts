import { randomUUID } from "node:crypto";
import { afterAll, describe, expect, it } from "vitest";
import { findReply, pruneReplies, saveReply } from "../../../../../mirror/db/adcp/idempotency-repository.ts";
import { openStore } from "../../../../../mirror/db/open.ts";
import { toDayNumber } from "../../../../../mirror/domain/history.ts";
import { DAY, limits } from "../../../../../schemas/rules/limits.ts";
import { listNewHolder, startRegistryForTest } from "../../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller, createCallerClient, getOutcome } from "../../../../support/mirror/adcp/caller-client.ts";
import { buildDeclarations } from "../../../../support/mirror/adcp/configuration-builders.ts";
import {
  runConcurrentSyncScenario,
  runGroupCommitScenario,
  runTransferScenario,
  transferThroughBackup,
} from "../../../../support/mirror/adcp/durability-scenarios.ts";
import {
  addReceiver,
  getReceivedVersions,
  respondWithStatus,
} from "../../../../support/mirror/adcp/webhook-receiver.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

describe("on SQLite", () => {
  it("applies concurrent syncs exactly once", async () => {
    await runConcurrentSyncScenario(testNetwork, [await startRegistryForTest(testNetwork)]);
  });

  it("applies each sync of a group commit once, and isolates their failures", async () => {
    await runGroupCommitScenario([await startRegistryForTest(testNetwork)]);
  });

  it("preserves a change to another section that commits during a challenge", async () => {
    const registry = await startRegistryForTest(testNetwork);
    const [caller, receiver] = await Promise.all([addCaller(registry), addReceiver(testNetwork, registry)]);
    const echoChallenge = receiver.onChallenge;
    receiver.onChallenge = (...challenge) =>
      caller.sync(buildDeclarations("f1")).then(() => echoChallenge(...challenge));
    const { configuration } = await caller.sync({ notification_configs: [receiver.buildSubscriber()] });
    expect(configuration.declarations.declared).toEqual(buildDeclarations("f1").declarations);
  });

  it("restores callers, keys, replies and queued webhooks from a backup, with the callers suspended", () =>
    runTransferScenario(testNetwork, [], transferThroughBackup));

  it("cancels the backoff of a queued webhook when its subscriber's URL changes", async () => {
    let registry = await startRegistryForTest(testNetwork);
    const [caller, receiver] = await Promise.all([addCaller(registry), addReceiver(testNetwork, registry)]);
    await caller.sync({ notification_configs: [receiver.buildSubscriber()] });
    receiver.onWebhook = respondWithStatus(404);
    const version = await listNewHolder(testNetwork, registry);
    await expect.poll(() => getReceivedVersions(receiver)).toContain(version);
    await registry.stop();
    const { db, close } = await openStore({ dataDirectory: registry.dataDirectory });
    await db
      .updateTable("outbox")
      .set({ due_at: Date.now() + DAY })
      .execute()
      .finally(close);

    registry = await startRegistryForTest(testNetwork, [], { dataDirectory: registry.dataDirectory });
    const newReceiver = await addReceiver(testNetwork, registry);
    await createCallerClient(registry.url, caller.token).sync({
      notification_configs: [newReceiver.buildSubscriber()],
    });
    await expect.poll(() => getReceivedVersions(newReceiver)).toContain(version);
  });

  it("limits a caller's new idempotency keys and challenges but not its replays, and prunes old keys", async () => {
    let registry = await startRegistryForTest(testNetwork);
    const [rateLimitedCaller, otherCaller, receiver] = await Promise.all([
      addCaller(registry),
      addCaller(registry),
      addReceiver(testNetwork, registry),
    ]);
    const firstRequestFields = { idempotency_key: randomUUID() };
    await rateLimitedCaller.sync(buildDeclarations("f1"), firstRequestFields);
    await registry.stop();

    const { db, close } = await openStore({ dataDirectory: registry.dataDirectory });
    const now = Date.now();
    const recentKeys = Array.from({ length: limits.idempotencyKeysPerMinute }, (_, index) => [`k${index}`, now]);
    await db.transaction().execute(async (transaction) => {
      for (const [key, at] of [...recentKeys, ["old".repeat(6), now - 2 * DAY], ["pruned", now - 8 * DAY]]) {
        await saveReply(transaction, rateLimitedCaller.name, key, { fingerprint: "f", reply: "{}", createdAt: at });
      }
      const counter = { name: `challenges for ${otherCaller.name}`, count: limits.challengingSyncsPerDay };
      const days = [toDayNumber(now), toDayNumber(now + DAY)].map((day) => ({ day, ...counter }));
      await transaction.insertInto("daily_counts").values(days).execute();
    });
    await pruneReplies(db, now);
    expect([
      await findReply(db, rateLimitedCaller.name, "old".repeat(6)),
      await findReply(db, rateLimitedCaller.name, "pruned"),
    ]).toMatchObject([{ reply: null }, undefined]);
    await close();

    registry = await startRegistryForTest(testNetwork, [], { dataDirectory: registry.dataDirectory });
    const [limitedClient, otherClient] = [rateLimitedCaller, otherCaller].map(({ token }) =>
      createCallerClient(registry.url, token),
    );
    expect(await limitedClient.sync(buildDeclarations("f2"))).toMatchObject({
      errors: [{ code: "RATE_LIMITED", retry_after: 60 }],
    });
    expect(getOutcome(await limitedClient.sync(buildDeclarations("f1"), firstRequestFields))).toBe("applied");
    expect(getOutcome(await limitedClient.sync(buildDeclarations("f1"), { idempotency_key: "old".repeat(6) }))).toBe(
      "IDEMPOTENCY_EXPIRED",
    );
    expect(getOutcome(await otherClient.sync(buildDeclarations("f2")))).toBe("applied");
    expect(getOutcome(await otherClient.sync({ notification_configs: [receiver.buildSubscriber()] }))).toBe(
      "RATE_LIMITED",
    );
  });
});
