import { randomUUID } from "node:crypto";
import { afterAll, describe, expect, it, vi } from "vitest";
import { signWebhook } from "../../../../../mirror/adcp/signatures/sign.ts";
import { createUpstreamSubscription } from "../../../../../mirror/adcp/subscription/upstream-subscription.ts";
import { createFastifyApp } from "../../../../../mirror/http/fastify-app.ts";
import { SECOND } from "../../../../../schemas/rules/limits.ts";
import { startAdcpRegistry, startPublicRegistry, waitForLog } from "../../../../support/mirror/adcp/adcp-registry.ts";
import { startAuthenticator } from "../../../../support/mirror/adcp/authenticator-fixture.ts";
import { addCaller } from "../../../../support/mirror/adcp/caller-client.ts";
import { serveAgent } from "../../../../support/mirror/adcp/mock-agents.ts";
import { generateKey } from "../../../../support/mirror/adcp/signing.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);
describe("a mirror of a real reference instance", () => {
  const upstreamArgs = ["--upstream", "https://reference.example/registry.json"];

  it("subscribes with an API key, and removes a withdrawn holder without polling", async () => {
    const [removedHolder, retainedHolder] = [
      testNetwork.addHolder("removed.example"),
      testNetwork.addHolder("retained.example"),
    ];
    const reference = await startPublicRegistry(testNetwork, "reference.example");
    for (const { host } of [removedHolder, retainedHolder]) await reference.submit(host);
    const { token } = await addCaller(reference);
    const mirror = await startPublicRegistry(testNetwork, "mirror.example", [
      ...upstreamArgs,
      "--upstream-token",
      token,
    ]);
    await waitForLog(mirror, "subscribed to upstream");
    await expect.poll(mirror.getHosts).toEqual([removedHolder.host, retainedHolder.host]);

    removedHolder.withdraw();
    await reference.runAdmin("recheck", removedHolder.host);
    await expect.poll(mirror.getHosts).toEqual([retainedHolder.host]);
    const auditLog = await reference.runAdmin("trail");
    expect(JSON.stringify([mirror.getLogs(), reference.getLogs(), auditLog])).not.toContain(token);
  });

  it("signed_agent_identity: subscribes with signed requests once it is admitted", async () => {
    const reference = await startPublicRegistry(testNetwork, "reference.example");
    const mirror = await startPublicRegistry(testNetwork, "mirror.example", [...upstreamArgs, "--upstream-signed"]);
    await waitForLog(mirror, "request_signature_key_unknown");
    expect(await reference.runAdmin("admit-agent", "https://mirror.example/adcp/mcp")).toMatchObject({
      revocation_list: "verified",
    });
    mirror.clock.advance(2 * SECOND);
    await waitForLog(mirror, "subscribed to upstream");
  });
});

describe("a mirror of a scripted upstream", () => {
  const WEBHOOK_URL = "https://mirror.example/adcp/webhook";
  const otherSubscriber = { subscriber_id: "other", url: "https://other.example/", event_types: ["principal.changed"] };

  /** `onSync(postWebhook, challenge)` runs while the mirror's sync_principal is in progress. */
  async function startSubscribedMirror({ onSync = async () => {}, options = {} } = {}) {
    const state = { subscribers: [otherSubscriber], syncs: [] };
    const postWebhook = async (payload, { key = agent.key, url = WEBHOOK_URL, headers = undefined } = {}) => {
      const body = JSON.stringify(payload);
      const request = { method: "POST", body, headers: headers ?? signWebhook({ url, body }, key, Date.now()) };
      const response = await fetch(`${(await pendingMirror).url}/adcp/webhook`, request);
      const challenge = response.headers.get("www-authenticate");
      return { status: response.status, text: await response.text(), challenge, sentHeaders: request.headers };
    };
    const agent = serveAgent(testNetwork, "upstream.example", {
      get_principal: () => ({
        result: {
          kind: "current",
          configuration_version: "7",
          configuration: { notification_configs: state.subscribers },
        },
      }),
      async sync_principal(request) {
        state.subscribers = request.configuration.notification_configs;
        const { subscriber_id, event_types } = state.subscribers.at(-1);
        const fields = { subscriber_id, event_types, seller_agent_url: agent.url, delivery_auth: { mode: "rfc9421" } };
        state.challenge = { type: "webhook.challenge", scope: "agent", challenge: "c".repeat(32), ...fields };
        // Prevents the first poll from being merged with the sync that follows the subscription.
        await vi.waitUntil(() => registry.requests.length > 0, { timeout: 30_000 });
        await onSync(postWebhook, state.challenge);
        state.syncs.push(request);
        return { result: { kind: "applied" } };
      },
    });
    const registry = await testNetwork.startMockRegistry(() => []);
    const subscriptionArgs = ["--upstream", registry.url, "--upstream-agent", agent.url, "--upstream-token", "secret"];
    const pendingMirror = startPublicRegistry(testNetwork, "mirror.example", subscriptionArgs, { options });
    await waitForLog(await pendingMirror, "subscribed to upstream");
    return {
      state,
      postWebhook,
      agent,
      getPollCount: () => registry.requests.filter(({ path }) => path === "/registry.json").length,
    };
  }

  it("echoes only the expected challenge, and only during its sync", async () => {
    const responses = [];
    const { state, postWebhook } = await startSubscribedMirror({
      async onSync(postWebhook, challenge) {
        responses.push(await postWebhook({ ...challenge, subscriber_id: "isto-mirror" }));
        responses.push(await postWebhook({ ...challenge, seller_agent_url: "https://other.example/adcp/mcp" }));
        responses.push(await postWebhook({ ...challenge, event_types: ["principal.changed"] }));
        responses.push(await postWebhook({ ...challenge, delivery_auth: { mode: "Bearer" } }));
        responses.push(await postWebhook(challenge, { key: generateKey("key-1") }));
        responses.push(await postWebhook(challenge));
      },
    });
    responses.push(await postWebhook(state.challenge));
    expect(responses.map(({ status }) => status)).toEqual([403, 403, 403, 403, 401, 200, 403]);
    expect(responses.filter(({ text }) => text.includes("cccc")).map(({ text }) => JSON.parse(text))).toEqual([
      { challenge: state.challenge.challenge },
    ]);
  });

  it("syncs on a verified webhook, and rejects an unsigned, forged, misdirected or replayed one", async () => {
    const { postWebhook, getPollCount } = await startSubscribedMirror();
    await expect.poll(getPollCount).toBe(2);
    const event = { notification_type: "capabilities.changed", idempotency_key: randomUUID() };
    const getErrorCode = async (options) =>
      /webhook_signature_(\w+)/.exec((await postWebhook(event, options)).challenge)[1];
    expect(await getErrorCode({ headers: { "content-type": "application/json" } })).toBe("required");
    expect(await getErrorCode({ key: generateKey("key-1") })).toBe("invalid");
    expect(await getErrorCode({ url: "https://other.example/adcp/webhook" })).toBe("invalid");
    expect(getPollCount()).toBe(2);

    const { status, sentHeaders } = await postWebhook(event);
    expect(status).toBe(204);
    await expect.poll(getPollCount).toBe(3);
    expect(await getErrorCode({ headers: sentHeaders })).toBe("replayed");
  });

  it("preserves other subscribers, continues polling, and resubscribes only if upstream loses the subscription", async () => {
    const { state, getPollCount } = await startSubscribedMirror({ options: { syncInterval: 200 } });
    const mirrorSubscriber = { url: WEBHOOK_URL, event_types: ["capabilities.changed"], active: true };
    await expect.poll(getPollCount).toBeGreaterThan(3);
    expect(state.syncs).toMatchObject([
      {
        expected_configuration_version: "7",
        configuration: { notification_configs: [otherSubscriber, mirrorSubscriber] },
      },
    ]);
    state.subscribers = [];
    await expect.poll(() => state.subscribers).toMatchObject([mirrorSubscriber]);
  });
});

it("requests one sync per idempotency_key, although each retry has a new signature", async () => {
  const { dependencies } = await startAuthenticator(testNetwork);
  const agent = serveAgent(testNetwork, "upstream.example");
  const webhookUrl = "https://mirror.example/adcp/webhook";
  const requestSync = vi.fn();
  const subscription = createUpstreamSubscription(
    { ...dependencies, requestSync },
    { upstreamAgentUrl: agent.url, webhookUrl },
  );
  const fastify = createFastifyApp(dependencies).post("/", subscription.handleWebhook);
  const syncCounts = [];
  for (const idempotency_key of ["first", "first", "second"]) {
    const body = JSON.stringify({ notification_type: "capabilities.changed", idempotency_key });
    const headers = signWebhook({ url: webhookUrl, body }, agent.key, Date.now());
    expect((await fastify.inject({ method: "POST", url: "/", headers, body })).statusCode).toBe(204);
    syncCounts.push(requestSync.mock.calls.length);
  }
  expect(syncCounts).toEqual([1, 1, 2]);
});

describe("invalid subscription options", () => {
  const upstreamArgs = ["--upstream", "https://reference.example/registry.json"];

  it.each([
    [["--upstream-token", "secret"], "require --upstream."],
    [[...upstreamArgs, "--upstream-token", "secret"], "--webhook-url"],
    [[...upstreamArgs, "--upstream-token", "two secrets"], "one ASCII token"],
    [[...upstreamArgs, "--webhook-url", "https://mirror.example/hook"], "require --upstream-token"],
  ])("rejects %j without printing the token", async (args, expectedMessage) => {
    const error = await startAdcpRegistry(testNetwork, args).catch((cause) => cause);
    expect(error).toMatchObject({ kind: "input", message: expect.stringContaining(expectedMessage) });
    expect(error.message).not.toContain("secret");
  });
});
