import { createLocalJWKSet, generalVerify } from "jose";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { COALESCENCE_WINDOW_MS } from "../../../../../mirror/adcp/capabilities.ts";
import { REVOCATION_LIST_PATH } from "../../../../../mirror/adcp/protocol.ts";
import { HOUR, SECOND } from "../../../../../schemas/rules/limits.ts";
import { JWKS_PATH } from "../../../../../schemas/rules/protocol.ts";
import {
  getCapabilitiesVersion,
  listNewHolder,
  startAdcpRegistry,
} from "../../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller, getOutcome } from "../../../../support/mirror/adcp/caller-client.ts";
import {
  addReceiver,
  getReceivedVersions,
  respondWithStatus,
} from "../../../../support/mirror/adcp/webhook-receiver.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

let testNetwork;
let registry;
let caller;

beforeAll(async () => {
  testNetwork = await startTestNetwork();
  registry = await startAdcpRegistry(testNetwork, ["--public-url", "https://registry.example"]);
  caller = await addCaller(registry);
});
afterAll(async () => {
  await registry.stop();
  await testNetwork.close();
});

const syncSubscribers = (...notification_configs) => caller.sync({ notification_configs });

/** Replaces the caller's subscribers with `count` new receivers. */
async function subscribeReceivers(count) {
  const receivers = await Promise.all(Array.from({ length: count }, () => addReceiver(testNetwork, registry)));
  expect(getOutcome(await syncSubscribers(...receivers.map(toSubscriber)))).toBe("applied");
  return receivers;
}
const toSubscriber = (receiver) => receiver.buildSubscriber({ subscriber_id: receiver.host });

describe("the challenge", () => {
  it("is sent only to a new, changed or reactivated subscriber", async () => {
    const receiver = await addReceiver(testNetwork, registry);
    const eventTypes = ["principal.changed", "capabilities.changed"];
    const steps = [
      [{ active: false }, 0],
      [{ active: undefined }, 1],
      [{ include_future_event_types: true }, 1],
      [{ event_types: eventTypes }, 2],
      [{ event_types: eventTypes, url: `https://${receiver.host}/moved` }, 3],
    ];
    for (const [fields, challenges] of steps) {
      expect(getOutcome(await syncSubscribers(receiver.buildSubscriber(fields)))).toBe("applied");
      expect(receiver.challenges).toHaveLength(challenges);
    }
    expect(receiver.challenges[2]).toMatchObject({
      seller_agent_url: "https://registry.example/adcp/mcp",
      event_types: eventTypes.toSorted(),
    });
  });

  it.each(["/hook?", "/%7ehook/%c5%be?to='a'&b=%2f", "/a/../hook#part"])(
    "is signed for the URL that is requested: %s",
    async (path) => {
      const receiver = await addReceiver(testNetwork, registry);
      expect(
        getOutcome(await syncSubscribers(receiver.buildSubscriber({ url: `https://${receiver.host}${path}` }))),
      ).toBe("applied");
    },
  );

  it("accepts the value echoed as token", async () => {
    const receiver = await addReceiver(testNetwork, registry);
    receiver.onChallenge = ({ challenge }, response) =>
      response.writeHead(202).end(JSON.stringify({ token: challenge }));
    expect(getOutcome(await syncSubscribers(receiver.buildSubscriber()))).toBe("applied");
  });

  it("returns the same error for every kind of failure", async () => {
    const receiver = await addReceiver(testNetwork, registry);
    const invalidResponders = [
      (_message, response) => response.end('{"challenge":"another"}'),
      (_message, response) => response.end("null"),
      (message, response) => response.end(JSON.stringify(message)),
      ({ challenge }, response) => response.writeHead(500).end(JSON.stringify({ challenge })),
      (_message, response) => response.writeHead(307, { location: "/elsewhere" }).end(),
      (_message, response) => response.destroy(),
    ];
    const results = [await syncSubscribers(receiver.buildSubscriber({ url: "https://absent.example/" }))];
    for (receiver.onChallenge of invalidResponders) results.push(await syncSubscribers(receiver.buildSubscriber()));
    expect(getOutcome(results[0])).toBe("VALIDATION_ERROR configuration.notification_configs[0].url");
    for (const result of results) expect(result).toEqual(results[0]);
  });

  it("is skipped for an inactive subscriber and in a dry run, but the address is still validated", async () => {
    const receiver = await addReceiver(testNetwork, registry);
    for (const host of ["127.0.0.1", "localhost"]) {
      const url = `https://${host}:${registry.port}/`;
      expect(getOutcome(await syncSubscribers(receiver.buildSubscriber({ url, active: false })))).toMatch(
        /^VALIDATION_ERROR/,
      );
      expect(
        getOutcome(await caller.sync({ notification_configs: [receiver.buildSubscriber({ url })] }, { dry_run: true })),
      ).toMatch(/^VALIDATION_ERROR/);
    }
  });
});

describe("capabilities.changed", () => {
  it("carries the published version, and is not delayed by a subscriber that hangs", async () => {
    const [hangingReceiver, healthyReceiver] = await subscribeReceivers(2);
    let isClosed = false;
    hangingReceiver.onWebhook = (_webhook, response) => response.on("close", () => (isClosed = true));
    for (let index = 0; index < 2; index++) {
      const version = await listNewHolder(testNetwork, registry);
      await expect.poll(() => getReceivedVersions(healthyReceiver)).toContain(version);
    }
    expect(isClosed).toBe(false);
    expect(healthyReceiver.webhooks.at(-1)).toMatchObject({
      reason: "other",
      changed_paths: ["/ext/isto"],
      subscriber_id: healthyReceiver.host,
    });
  });

  it("is not sent if only checkedAt changes", async () => {
    const [receiver] = await subscribeReceivers(1);
    const firstVersion = await listNewHolder(testNetwork, registry);
    await expect.poll(() => getReceivedVersions(receiver)).toContain(firstVersion);
    receiver.webhooks.length = 0;
    const previousSequence = await registry.getSequence();
    registry.clock.advance(COALESCENCE_WINDOW_MS);
    await registry.runAdmin("recheck", (await registry.getHosts())[0]);
    expect(await registry.getSequence()).toBeGreaterThan(previousSequence);
    expect(await getCapabilitiesVersion(registry)).toBe(firstVersion);

    const secondVersion = await listNewHolder(testNetwork, registry);
    await expect.poll(() => getReceivedVersions(receiver)).toContain(secondVersion);
    expect(getReceivedVersions(receiver)).toEqual([secondVersion]);
  });

  it("is dropped after a 401 with a webhook_* error, and retried after any other 401", async () => {
    const [rejectingReceiver, unauthorizedReceiver] = await subscribeReceivers(2);
    rejectingReceiver.onWebhook = respondWithStatus(401, {
      "www-authenticate": 'Signature error="webhook_signature_invalid"',
    });
    unauthorizedReceiver.onWebhook = respondWithStatus(401, { "www-authenticate": "Bearer" });
    await listNewHolder(testNetwork, registry);
    await expect
      .poll(async () => (await caller.getDeliveryStatus()).subscribers)
      .toMatchObject([
        { last_failure: "HTTP 401 webhook_signature_invalid", queued: 0 },
        { last_failure: "HTTP 401", queued: 1 },
      ]);
    const nextVersion = await listNewHolder(testNetwork, registry);
    await expect.poll(() => getReceivedVersions(rejectingReceiver)).toContain(nextVersion);
    expect(rejectingReceiver.webhooks).toHaveLength(2);
  });

  it("reports the last failure, the queue and the last success to the caller and the operator", async () => {
    const [receiver] = await subscribeReceivers(1);
    const getStatus = async () => (await caller.getDeliveryStatus()).subscribers[0];
    expect(await getStatus()).toMatchObject({ last_success_at: null, last_failure_at: null, queued: 0 });
    receiver.onWebhook = respondWithStatus(500);
    await listNewHolder(testNetwork, registry);
    const failingStatus = {
      last_success_at: null,
      last_failure: "HTTP 500",
      queued: 1,
      next_attempt_at: expect.any(String),
    };
    await expect.poll(getStatus).toMatchObject(failingStatus);
    const { principals } = await registry.runAdmin("principals");
    expect(principals.find((principal) => principal.caller === caller.name).subscribers).toMatchObject([failingStatus]);

    receiver.onWebhook = respondWithStatus(204);
    registry.clock.advance(4 * SECOND);
    await expect
      .poll(getStatus)
      .toMatchObject({ last_success_at: expect.any(String), last_failure: "HTTP 500", queued: 0 });
  });

  it("is retried with the same body and a new signature, followed by only the newest queued event", async () => {
    const [failingReceiver, healthyReceiver] = await subscribeReceivers(2);
    failingReceiver.onWebhook = respondWithStatus(503);
    const versions = [];
    while (versions.length < 3) {
      versions.push(await listNewHolder(testNetwork, registry));
      await expect.poll(() => getReceivedVersions(healthyReceiver)).toContain(versions.at(-1));
    }
    failingReceiver.onWebhook = respondWithStatus(200);
    registry.clock.advance(8 * SECOND);
    await expect.poll(() => getReceivedVersions(failingReceiver).at(-1)).toBe(versions[2]);
    const retries = failingReceiver.webhooks.slice(0, -1);
    expect(retries.length).toBeGreaterThan(1);
    for (const retry of retries) expect(retry).toEqual(retries[0]);
    expect(new Set(failingReceiver.webhookHeaders.map(({ signature }) => signature)).size).toBe(
      failingReceiver.webhooks.length,
    );
  });

  it.each([
    ["long", (response) => response.end("x".repeat(100_000))],
    ["endless", (response) => response.write("x")],
  ])("is delivered after a 200 with a response body that is %s", async (_name, respond) => {
    const [receiver] = await subscribeReceivers(1);
    receiver.onWebhook = (_webhook, response) => respond(response);
    for (let index = 0; index < 2; index++) {
      const version = await listNewHolder(testNetwork, registry);
      await expect.poll(() => getReceivedVersions(receiver)).toContain(version);
    }
    expect(new Set(getReceivedVersions(receiver)).size).toBe(receiver.webhooks.length);
  });

  it("is not retried after a 409, for an inactive or removed subscriber, or for a revoked caller", async () => {
    const [conflictingReceiver, deactivatedReceiver, removedReceiver, failingReceiver] = await subscribeReceivers(4);
    const [otherCaller, revokedReceiver] = await Promise.all([addCaller(registry), addReceiver(testNetwork, registry)]);
    await otherCaller.sync({ notification_configs: [revokedReceiver.buildSubscriber()] });
    const pendingResponses = [];
    for (const receiver of [
      conflictingReceiver,
      deactivatedReceiver,
      removedReceiver,
      revokedReceiver,
      failingReceiver,
    ]) {
      receiver.onWebhook = (_webhook, response) =>
        pendingResponses.push(() => response.writeHead(receiver === conflictingReceiver ? 409 : 500).end());
    }
    await listNewHolder(testNetwork, registry);
    await expect.poll(() => pendingResponses).toHaveLength(5);
    await syncSubscribers(
      toSubscriber(conflictingReceiver),
      { ...toSubscriber(deactivatedReceiver), active: false },
      toSubscriber(failingReceiver),
    );
    await registry.runAdmin("revoke-caller", otherCaller.name);
    failingReceiver.onWebhook = respondWithStatus(500);
    for (const respond of pendingResponses) respond();
    for (const attemptCount of [2, 3]) {
      registry.clock.advance(2 * SECOND);
      await expect.poll(() => failingReceiver.webhooks.length).toBeGreaterThanOrEqual(attemptCount);
    }
    expect(
      [conflictingReceiver, deactivatedReceiver, removedReceiver, revokedReceiver].map(
        ({ webhooks }) => webhooks.length,
      ),
    ).toEqual([1, 1, 1, 1]);
    expect(JSON.stringify(registry.getLogs())).not.toContain("/hook");
  });
});

describe("the signing key", () => {
  const getJwks = async () => (await registry.get(JWKS_PATH)).json();
  const getPublishedKids = async () => (await getJwks()).keys.filter(({ adcp_use }) => adcp_use).map(({ kid }) => kid);
  const findKid = ({ keys }, state) => keys.find((key) => key.state === state).kid;

  async function getWebhookKid() {
    const [receiver] = await subscribeReceivers(1);
    await listNewHolder(testNetwork, registry);
    await expect.poll(() => receiver.webhooks).not.toHaveLength(0);
    return /keyid="([^"]+)"/.exec(receiver.webhookHeaders[0]["signature-input"])[1];
  }

  async function getRevocationList() {
    const jws = await (await registry.get(REVOCATION_LIST_PATH)).json();
    const { payload, protectedHeader } = await generalVerify(jws, createLocalJWKSet(await getJwks()));
    expect(protectedHeader.typ).toBe("adcp-gov-revocation+jws");
    return JSON.parse(Buffer.from(payload).toString());
  }

  it("is published before it signs, and for an hour after it is rotated out", async () => {
    const pin = await registry.runAdmin("pin");
    await expect(registry.runAdmin("rotate-adcp-key")).rejects.toThrow("add-adcp-key");
    const keys = await registry.runAdmin("add-adcp-key");
    const [oldKid, newKid] = [findKid(keys, "signing"), findKid(keys, "next")];
    expect(await getPublishedKids()).toContain(newKid);
    expect(await getWebhookKid()).toBe(oldKid);

    await registry.runAdmin("rotate-adcp-key");
    expect(await getWebhookKid()).toBe(newKid);
    expect(await getPublishedKids()).toContain(oldKid);
    registry.clock.advance(HOUR);
    await expect.poll(getPublishedKids).toEqual([newKid]);
    expect(await getRevocationList()).toMatchObject({ issuer: "https://registry.example", revoked_kids: [] });
    expect(await registry.runAdmin("pin")).toEqual(pin);
  });

  it("is replaced at once when it is revoked, and appears in the signed revocation list", async () => {
    const revokedKid = findKid(await registry.runAdmin("adcp-keys"), "signing");
    const unknownKid = await registry.callAdmin("revoke-adcp-key", [], { options: { kid: "unknown" } });
    expect(unknownKid.body.error).toContain("Unknown AdCP key");
    const newKid = findKid(await registry.runAdmin("revoke-adcp-key"), "signing");
    expect(await getPublishedKids()).toEqual([newKid]);
    expect(await getWebhookKid()).toBe(newKid);
    expect((await getRevocationList()).revoked_kids).toEqual([revokedKid]);
  });

  it("stays published for its hour through a later rotation and revocation, unless it is revoked itself", async () => {
    const previousKids = [];
    for (let rotation = 0; rotation < 2; rotation++) {
      previousKids.push(findKid(await registry.runAdmin("add-adcp-key"), "signing"));
      await registry.runAdmin("rotate-adcp-key");
    }
    const signingKid = findKid(await registry.runAdmin("revoke-adcp-key"), "signing");
    expect(await getPublishedKids()).toEqual([signingKid, ...previousKids]);
    await registry.callAdmin("revoke-adcp-key", [], { options: { kid: previousKids[0] } });
    expect(await getPublishedKids()).toEqual([signingKid, previousKids[1]]);
    registry.clock.advance(HOUR);
    expect(await getPublishedKids()).toEqual([signingKid]);
  });
});
