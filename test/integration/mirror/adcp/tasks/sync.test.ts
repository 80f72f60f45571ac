import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startAdcpRegistry } from "../../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller, getOutcome, postToolCall } from "../../../../support/mirror/adcp/caller-client.ts";
import {
  buildDeclarations,
  buildDestination,
  buildInactiveSubscriber,
} from "../../../../support/mirror/adcp/configuration-builders.ts";
import { serveMockS3 } from "../../../../support/mirror/adcp/mock-s3.ts";
import { addReceiver } from "../../../../support/mirror/adcp/webhook-receiver.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

let testNetwork;
let registry;
let defaultCaller;
let s3;

beforeAll(async () => {
  testNetwork = await startTestNetwork();
  s3 = await serveMockS3(testNetwork);
  registry = await startAdcpRegistry(testNetwork, s3.args);
  defaultCaller = await addCaller(registry);
});
afterAll(() => Promise.all([registry.stop(), testNetwork.close()]));

describe("stable_principal", () => {
  it.each(["sync_principal", "get_principal", "sync_agent_notification_configs"])(
    "returns 401 for %s without valid credentials",
    async (task) => {
      for (const [token, code] of [
        [undefined, "AUTH_MISSING"],
        ["no-such-key", "AUTH_INVALID"],
      ]) {
        const response = await postToolCall(registry.url, token, task, {});
        expect(response.status).toBe(401);
        expect(response.headers.get("www-authenticate")).toMatch(/^Bearer /);
        expect((await response.json()).error.data.adcp_error.code).toBe(code);
      }
    },
  );

  it.each(["agent_url", "buyer_agent_url", "principal_id", "connection_id"])(
    "rejects a request that asserts its identity in %s",
    async (field) => {
      expect(getOutcome(await defaultCaller.sync(buildDeclarations("a"), { [field]: "x" }))).toBe(
        `INVALID_REQUEST ${field}`,
      );
      expect(getOutcome((await defaultCaller.callTask("get_principal", { [field]: "x" })).result)).toBe(
        `INVALID_REQUEST ${field}`,
      );
    },
  );

  it("ignores identity claims in fields that the schema does not define", async () => {
    const otherCaller = await addCaller(registry);
    const claims = {
      subject: otherCaller.name,
      principal: { subject: otherCaller.name, kind: "operator" },
      kind: "operator",
    };
    expect(await defaultCaller.sync(buildDeclarations("a"), claims)).toMatchObject({
      kind: "applied",
      principal_kind: "buyer_agent",
    });
    expect(await otherCaller.getPrincipal()).toEqual({ kind: "unconfigured" });
  });
});

describe("two callers with the same request", () => {
  const request = {
    idempotency_key: randomUUID(),
    configuration: { notification_configs: [buildInactiveSubscriber()], reporting_destinations: [buildDestination()] },
  };
  let firstCaller;
  let secondCaller;
  const replies = [];

  beforeAll(async () => {
    [firstCaller, secondCaller] = await Promise.all([addCaller(registry), addCaller(registry)]);
    for (const caller of [firstCaller, secondCaller]) {
      const dryRun = await caller.callTask("sync_principal", { ...request, dry_run: true });
      replies.push({ dryRun, appliedReply: await caller.callTask("sync_principal", request) });
    }
  });

  it("idempotency_scope: another caller's key is a new operation", () => {
    expect(replies[1].appliedReply.replayed).toBeUndefined();
    expect(replies[1].appliedReply.result.principal_id).not.toBe(replies[0].appliedReply.result.principal_id);
  });

  it("no_cross_principal_oracle: both receive the same replies, except for their own identifiers", () => {
    const [firstReply, secondReply] = replies.map((reply) =>
      JSON.stringify(reply).replace(/(prin|cfg|dest)_[0-9a-f-]{36}/g, "$1"),
    );
    expect(secondReply).toBe(firstReply);
  });

  it("principal_isolation: each has its own references, and clearing one does not affect the other", async () => {
    const [firstReply, secondReply] = replies.map(({ appliedReply }) => appliedReply.result);
    const getRef = ({ configuration }) => configuration.reporting_destinations[0].destination_ref;
    expect(getRef(secondReply)).not.toBe(getRef(firstReply));
    const result = await secondCaller.sync(buildDeclarations("a"), {
      expected_configuration_version: firstReply.configuration_version,
    });
    expect(getOutcome(result)).toBe("CONFLICT expected_configuration_version");
    await secondCaller.sync({ notification_configs: [], reporting_destinations: [] });
    expect((await firstCaller.getPrincipal()).configuration).toEqual(firstReply.configuration);
  });
});

describe("atomic_sections", () => {
  it("changes no section and stores no idempotency key if one challenge fails", async () => {
    const [caller, passingReceiver, failingReceiver] = await Promise.all([
      addCaller(registry),
      addReceiver(testNetwork, registry),
      addReceiver(testNetwork, registry),
    ]);
    await caller.sync(buildDeclarations("a"));
    const before = await caller.getPrincipal();
    const echoChallenge = failingReceiver.onChallenge;
    failingReceiver.onChallenge = (_challenge, response) => response.end("{}");
    const subscribers = [
      passingReceiver.buildSubscriber(),
      failingReceiver.buildSubscriber({ subscriber_id: "second" }),
    ];
    const configuration = {
      notification_configs: subscribers,
      reporting_destinations: [buildDestination()],
      ...buildDeclarations("b"),
    };
    const key = { idempotency_key: randomUUID() };
    expect(getOutcome(await caller.sync(configuration, key))).toBe(
      "VALIDATION_ERROR configuration.notification_configs[1].url",
    );
    expect(await caller.getPrincipal()).toEqual(before);
    failingReceiver.onChallenge = echoChallenge;
    expect(getOutcome(await caller.sync(configuration, key))).toBe("applied");
  });

  it("stores nothing, sends nothing and issues no identifier in a dry run", async () => {
    const [caller, receiver] = await Promise.all([addCaller(registry), addReceiver(testNetwork, registry)]);
    const configuration = {
      notification_configs: [receiver.buildSubscriber()],
      reporting_destinations: [buildDestination({ location: "s3://dry-run/" })],
    };
    expect(await caller.sync(configuration, { dry_run: true })).toEqual({
      kind: "validated",
      action: "would_update",
      dry_run: true,
    });
    expect(await caller.getPrincipal()).toEqual({ kind: "unconfigured" });
    expect(receiver.challenges).toEqual([]);
    expect(s3.requests.map(({ url }) => url).join()).not.toContain("dry-run");
  });

  it("keeps an omitted section, and clears an empty one", async () => {
    await defaultCaller.sync({ notification_configs: [buildInactiveSubscriber()], ...buildDeclarations("a") });
    const clearedResult = await defaultCaller.sync({ notification_configs: [] });
    expect(clearedResult).toMatchObject({
      action: "cleared",
      configuration: { notification_configs: [], declarations: { declared: buildDeclarations("a").declarations } },
    });
    expect(await defaultCaller.sync({ declarations: {} })).toMatchObject({ action: "updated" });
  });

  it("rejects a duplicate ID", async () => {
    expect(
      getOutcome(
        await defaultCaller.sync({ notification_configs: [buildInactiveSubscriber(), buildInactiveSubscriber()] }),
      ),
    ).toBe("INVALID_REQUEST configuration.notification_configs[1].subscriber_id");
    expect(
      getOutcome(await defaultCaller.sync({ reporting_destinations: [buildDestination(), buildDestination()] })),
    ).toBe("INVALID_REQUEST configuration.reporting_destinations[1].destination_id");
  });
});

describe("preconditions", () => {
  it("optimistic_concurrency: rejects a stale version, but still replays the original request", async () => {
    const { configuration_version } = await defaultCaller.sync(buildDeclarations("start"));
    const request = {
      idempotency_key: randomUUID(),
      expected_configuration_version: configuration_version,
      configuration: buildDeclarations("next"),
    };
    const appliedReply = await defaultCaller.callTask("sync_principal", request);
    const latestResult = await defaultCaller.sync(buildDeclarations("later"));
    const staleReply = await defaultCaller.callTask("sync_principal", { ...request, idempotency_key: randomUUID() });
    expect(getOutcome(staleReply.result)).toBe("CONFLICT expected_configuration_version");
    expect(JSON.stringify(staleReply)).not.toContain(latestResult.configuration_version);
    expect(await defaultCaller.callTask("sync_principal", request)).toEqual({ ...appliedReply, replayed: true });
  });

  it("principal_kind_fence: the operator sets the kind, and a replay precedes the check", async () => {
    const caller = await addCaller(registry);
    expect(getOutcome(await caller.sync(buildDeclarations("a"), { expected_principal_kind: "operator" }))).toBe(
      "CONFLICT expected_principal_kind",
    );
    expect(await caller.getPrincipal()).toEqual({ kind: "unconfigured" });
    const preconditionFields = { idempotency_key: randomUUID(), expected_principal_kind: "buyer_agent" };
    const appliedReply = await caller.sync(buildDeclarations("a"), preconditionFields);
    await registry.runAdmin("set-caller-kind", caller.name, "operator");
    expect(await caller.sync(buildDeclarations("a"), preconditionFields)).toEqual(appliedReply);
    expect(await caller.getPrincipal()).toMatchObject({
      principal_id: appliedReply.principal_id,
      principal_kind: "operator",
    });
  });
});

describe("the subscriber set shared by two tasks", () => {
  const syncSubscribers = (caller, notification_configs, fields = {}) =>
    caller.callTask("sync_agent_notification_configs", {
      idempotency_key: randomUUID(),
      notification_configs,
      ...fields,
    });

  it("compatibility: each task reads and replaces what the other wrote", async () => {
    await defaultCaller.sync({ notification_configs: [buildInactiveSubscriber()], ...buildDeclarations("kept") });
    expect(await syncSubscribers(defaultCaller, [buildInactiveSubscriber()])).toMatchObject({
      action: "unchanged",
      notification_configs: [buildInactiveSubscriber()],
    });
    expect(await syncSubscribers(defaultCaller, [], { dry_run: true })).toMatchObject({
      action: "cleared",
      dry_run: true,
    });
    expect(await syncSubscribers(defaultCaller, [buildInactiveSubscriber({ subscriber_id: "other" })])).toMatchObject({
      action: "updated",
    });
    expect(
      await syncSubscribers(defaultCaller, [buildInactiveSubscriber({ url: "http://paused.example/" })]),
    ).toMatchObject({
      action: "failed",
      errors: [{ field: "notification_configs[0].url" }],
    });
    expect((await defaultCaller.getPrincipal()).configuration).toMatchObject({
      notification_configs: [{ subscriber_id: "other" }],
      declarations: { declared: buildDeclarations("kept").declarations },
    });
  });

  it("version_coherence: either task advances the version, and reordering does not", async () => {
    const subscribers = [
      buildInactiveSubscriber({ event_types: ["capabilities.changed", "principal.changed"] }),
      buildInactiveSubscriber({ subscriber_id: "b" }),
    ];
    const { configuration_version: firstVersion } = await defaultCaller.sync({ notification_configs: subscribers });
    const reordered = [
      subscribers[1],
      buildInactiveSubscriber({ event_types: ["principal.changed", "capabilities.changed"] }),
    ];
    expect(await defaultCaller.sync({ notification_configs: reordered })).toMatchObject({
      action: "unchanged",
      configuration_version: firstVersion,
    });
    await syncSubscribers(defaultCaller, []);
    const { configuration_version: secondVersion } = await defaultCaller.getPrincipal();
    const { configuration_version: thirdVersion } = await defaultCaller.sync({ notification_configs: subscribers });
    expect(new Set([firstVersion, secondVersion, thirdVersion]).size).toBe(3);
  });

  it("binds an idempotency key to one task and request, ignoring context", async () => {
    const request = { idempotency_key: randomUUID(), configuration: buildDeclarations("a"), notification_configs: [] };
    await defaultCaller.callTask("sync_principal", { ...request, context: { attempt: 1 } });
    expect(await defaultCaller.callTask("sync_principal", { context: { attempt: 2 }, ...request })).toMatchObject({
      replayed: true,
      context: { attempt: 2 },
    });
    for (const reply of [
      await defaultCaller.callTask("sync_principal", { ...request, configuration: buildDeclarations("b") }),
      await defaultCaller.callTask("sync_agent_notification_configs", request),
    ]) {
      expect(Object.keys(reply.adcp_error)).toEqual(["code", "message", "recovery"]);
      expect(reply.adcp_error.code).toBe("IDEMPOTENCY_CONFLICT");
    }
  });
});
