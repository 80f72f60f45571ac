import { auth } from "@modelcontextprotocol/sdk/client/auth.js";
import { describe, expect, it } from "vitest";
import { limitStorage } from "../../../../resolver/proxy/http/person-limits.ts";
import { createTools } from "../../../../resolver/tools/create-tools.ts";
import { answerInOrder, connectOverHttp, REVISIONS, selectOption } from "../../../support/resolver/proxy/agent-app.ts";
import {
  getHostHeaders,
  HOST_TOKEN,
  postRequest,
  postStatelessCall,
  postToolCall,
} from "../../../support/resolver/proxy/http-proxy.ts";
import { startInstance } from "../../../support/resolver/proxy/in-process-instance.ts";
import { createAuthProvider, startOauthIssuer } from "../../../support/resolver/proxy/oauth-issuer.ts";
import { deferAnswers, startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";

const PUBLISH = "intent_publish_intent";
const [anaHeaders, borisHeaders] = ["ana", "boris"].map(getHostHeaders);

const startProxy = async (options) => startInstance(await startProxyFixture(), options);

describe.each(REVISIONS)("in revision %s", (revision) => {
  it("publishes through the form, and shows another person nothing of it", async () => {
    const { url, betaHolder } = await startProxy();
    const ana = await connectOverHttp(url, {
      revision,
      headers: anaHeaders,
      answerForm: selectOption("Beta", { remember: true }),
    });
    const { intentCode } = await ana.publish();
    expect([...betaHolder.intents.keys()]).toEqual([intentCode]);
    const { remembered } = await ana.publish({ statement: "Fabia" });
    expect(remembered).toContain("askAgain");

    const boris = await connectOverHttp(url, { revision, headers: borisHeaders });
    expect((await boris.call("intent_list_intents")).intents).toEqual([]);
    expect(await boris.call("intent_withdraw_intent", { intentCode })).toMatchObject({ code: "unknown-code" });
    const cannotAskResult = await boris.publish();
    expect(cannotAskResult.outcome).toBe("cannot-ask");
    expect(JSON.stringify([remembered, cannotAskResult, await boris.client.listTools()])).not.toMatch(
      /isto (prefer|forget|desktop)|openWindow/,
    );
  });
});

describe("a session", () => {
  it("has its form closed when it cancels the call", async () => {
    const { url, getHolderRequests } = await startProxy();
    const controller = new AbortController();
    let formSignal;
    const answerForm = (_form, signal) => {
      formSignal = signal;
      return new Promise(() => controller.abort());
    };
    const app = await connectOverHttp(url, { headers: anaHeaders, answerForm });
    await expect(app.publish({}, { signal: controller.signal })).rejects.toThrow();
    await expect.poll(() => formSignal.aborted).toBe(true);
    expect(getHolderRequests()).toEqual([]);
  });

  it("gets a second form in a later call, after the first call has returned waiting", async () => {
    const { url, holders, testNetwork } = await startProxy({ responseTimeoutMs: 50 });
    holders.push(testNetwork.addHolder("north.beta.example", { operator: "Beta North" }));
    let answerFirstForm;
    const deferFirstForm = (form) =>
      new Promise((resolve) => (answerFirstForm = () => resolve(selectOption("more on beta")(form))));
    const app = await connectOverHttp(url, {
      headers: anaHeaders,
      answerForm: answerInOrder(deferFirstForm, selectOption("Beta North")),
    });
    while (!answerFirstForm) expect(await app.publish()).toMatchObject({ outcome: "waiting" });
    answerFirstForm();
    await app.client.ping();
    await expect
      .poll(() => app.publish())
      .toMatchObject({ outcome: "published", holder: { host: "north.beta.example" } });
    expect(app.forms).toHaveLength(2);
  });

  it.each([
    ["during its call", undefined],
    ["after its call has returned waiting", 300],
  ])("that disconnects with a form open %s does not block the wish", async (_timing, responseTimeoutMs) => {
    const { url, betaHolder } = await startProxy({ responseTimeoutMs });
    const firstClient = await connectOverHttp(url, { headers: anaHeaders, answerForm: () => new Promise(() => {}) });
    if (responseTimeoutMs) while (firstClient.forms.length === 0) await firstClient.publish();
    else firstClient.publish().catch(() => {});
    await expect.poll(() => firstClient.forms).toHaveLength(1);
    await firstClient.client.close();

    const secondClient = await connectOverHttp(url, { headers: anaHeaders, answerForm: selectOption("Beta") });
    await expect.poll(() => secondClient.publish({ country: "sk" })).toMatchObject({ outcome: "published" });
    expect([secondClient.forms.length, betaHolder.intents.size]).toEqual([1, 1]);
  });

  it("keeps its form while another session of the person publishes another wish", async () => {
    const { url } = await startProxy({ responseTimeoutMs: 50 });
    let submitForm;
    const answerForm = (form) => new Promise((resolve) => (submitForm = () => resolve(selectOption("Alfa")(form))));
    const firstClient = await connectOverHttp(url, { headers: anaHeaders, answerForm });
    while (!submitForm) await firstClient.publish();
    const secondClient = await connectOverHttp(url, { headers: anaHeaders, answerForm: selectOption("Beta") });
    await expect.poll(() => secondClient.publish({ statement: "Fabia" })).toMatchObject({ outcome: "published" });
    submitForm();
    await expect.poll(() => firstClient.publish()).toMatchObject({ outcome: "published" });
    expect(firstClient.forms).toHaveLength(1);
  });

  it("is valid at another instance, and not for another person", async () => {
    const proxy = await startProxy();
    const { transport } = await connectOverHttp(proxy.url, { headers: anaHeaders });
    const { url } = await startInstance(proxy);
    const getStatusWithHeaders = async (headers) =>
      (await postRequest(url, { ...headers, "mcp-session-id": transport.sessionId })).status;
    expect([await getStatusWithHeaders(anaHeaders), await getStatusWithHeaders(borisHeaders)]).toEqual([200, 404]);
  });

  it("ends its open form when it is deleted", async () => {
    const { url } = await startProxy();
    const app = await connectOverHttp(url, { headers: anaHeaders, answerForm: () => new Promise(() => {}) });
    const result = app.publish();
    await expect.poll(() => app.forms).toHaveLength(1);
    await app.transport.terminateSession();
    expect(await result).toMatchObject({ outcome: "cannot-ask" });
  });
});

it("accepts a form's response in revision 2026-07-28 at another instance, from its own person only", async () => {
  const firstInstance = await startProxy();
  const secondInstance = await startInstance(firstInstance);
  const callPublish = ({ url }, headers, params) => postStatelessCall(url, headers, { name: PUBLISH, ...params });
  const { requestState, inputRequests } = await callPublish(firstInstance, anaHeaders, { arguments: WISH_ARGUMENTS });
  const response = { requestState, inputResponses: { holder: selectOption("Alfa")(inputRequests.holder.params) } };
  expect((await callPublish(secondInstance, borisHeaders, response)).structuredContent.outcome).toBe("refused");
  const borisResponse = await callPublish(secondInstance, borisHeaders, { ...response, arguments: WISH_ARGUMENTS });
  expect(borisResponse.resultType).toBe("input_required");
  expect(firstInstance.getHolderRequests()).toEqual([]);
  expect((await callPublish(secondInstance, anaHeaders, response)).structuredContent.outcome).toBe("published");
});

it("rejects a request with a wrong token, person, origin, revision or body", async () => {
  const { url } = await startProxy();
  const cases = [
    [{ "isto-person": "ana" }, undefined, 401],
    [{ ...anaHeaders, authorization: `Bearer ${HOST_TOKEN}0` }, undefined, 401],
    [{ authorization: anaHeaders.authorization }, undefined, 400],
    [getHostHeaders(""), undefined, 400],
    [{ ...anaHeaders, origin: "https://other.example" }, undefined, 403],
    [{ ...anaHeaders, "mcp-protocol-version": "1999-01-01" }, undefined, 400],
    [anaHeaders, { jsonrpc: "1.0" }, 400],
    [anaHeaders, { method: "ping", params: { text: "x".repeat(70_000) } }, 413],
    [{ ...anaHeaders, origin: new URL(url).origin }, undefined, 200],
  ];
  for (const [headers, message, expectedStatus] of cases) {
    expect((await postRequest(url, headers, message)).status, JSON.stringify(headers)).toBe(expectedStatus);
  }
});

it("limits the calls of each person separately, and counts outcomes on the metrics port only", async () => {
  const { url, metricsUrl } = await startProxy({ rateLimit: 2, metricsPort: 0 });
  const message = { method: "tools/call", params: { name: "intent_list_intents" } };
  const responses = [];
  for (const headers of [anaHeaders, anaHeaders, anaHeaders, borisHeaders])
    responses.push(await postRequest(url, headers, message));
  expect(responses.map(({ status }) => status)).toEqual([200, 200, 429, 200]);
  expect(Number(responses[2].headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await fetch(new URL("/metrics", url))).status).toBe(404);
  const metrics = await (await fetch(metricsUrl)).text();
  expect(metrics).toContain(
    'isto_proxy_tool_call_duration_seconds_count{tool="intent_list_intents",outcome="listed"} 3',
  );
  expect(metrics).not.toContain("boris");
});

it("limits a person's stored wishes and new requests, and never deletes an open wish", async () => {
  const { openResolver, alfaHolder } = await startProxyFixture();
  const tools = createTools(limitStorage(openResolver(), { requestsPerHour: 4, storedWishCount: 2 }));
  const callTool = async (name, args, person = "ana") =>
    (await tools.callTool(name, args, { person, chooser: async () => ({ url: alfaHolder.url }) })).result;
  const publishWish = (statement, person) => callTool(PUBLISH, { ...WISH_ARGUMENTS, statement }, person);
  await publishWish("one");
  const { intentCode } = await publishWish("two");
  expect(await publishWish("three")).toMatchObject({
    outcome: "refused",
    message: expect.stringContaining("at most 2 open wishes"),
  });
  await callTool("intent_withdraw_intent", { intentCode });
  await publishWish("three");
  expect((await callTool("intent_list_intents")).intents.map((intent) => intent.wish.statement)).toEqual([
    "three",
    "one",
  ]);
  expect(await publishWish("four")).toMatchObject({
    outcome: "unavailable",
    message: expect.stringContaining("per hour"),
  });
  expect(await publishWish("four", "boris")).toMatchObject({ outcome: "published" });
});

it("finishes an in-flight publish and interrupts an open form when it stops", async () => {
  const { url, stop, resolver, alfaHolder } = await startProxy();
  await resolver.prefer(WISH_ARGUMENTS, alfaHolder.host, { person: "ana" });
  const releaseAnswers = deferAnswers(alfaHolder);
  const publishResult = postToolCall(url, anaHeaders, PUBLISH, WISH_ARGUMENTS);
  const boris = await connectOverHttp(url, { headers: borisHeaders, answerForm: () => new Promise(() => {}) });
  const interruptedResult = boris.publish();
  await expect.poll(() => [alfaHolder.getToolCalls().length, boris.forms.length]).toEqual([1, 1]);
  const stopCompletion = stop(300);
  expect(await interruptedResult).toMatchObject({
    outcome: "unavailable",
    message: expect.stringContaining("shutdown"),
  });
  releaseAnswers();
  await stopCompletion;
  expect(await publishResult).toMatchObject({ outcome: "published" });
});

describe("with an OAuth issuer", () => {
  async function startOauthProxy() {
    const fixture = await startProxyFixture();
    const issuer = await startOauthIssuer(fixture.testNetwork);
    return { ...(await startInstance(fixture, { hostToken: undefined, oauthIssuer: issuer.url })), issuer };
  }

  it("lets the official client discover the issuer, sign in and publish", async () => {
    const { url, issuer, resolver } = await startOauthProxy();
    const authProvider = createAuthProvider("ana");
    await expect(connectOverHttp(url, { authProvider })).rejects.toThrow(/Unauthorized/);
    await auth(authProvider, { serverUrl: url, authorizationCode: authProvider.authorizationCode });
    const { intentCode } = await (
      await connectOverHttp(url, { authProvider, answerForm: selectOption("Alfa") })
    ).publish();
    expect(await resolver.listIntents({ person: JSON.stringify([issuer.url, "ana"]) })).toMatchObject([
      { intentCode, state: "published" },
    ]);
  });

  it("accepts only a current token of a person for this audience", async () => {
    const { url, issuer } = await startOauthProxy();
    const cases = [
      [{}, 200],
      [{ claims: { aud: "https://other.example/mcp" } }, 401],
      [{ claims: { exp: Date.now() / 1000 - 600 } }, 401],
      [{ claims: { iss: "https://other.example" } }, 401],
      [{ claims: { sub: undefined } }, 401],
      [{ tokenHeader: { typ: "logout+jwt" } }, 401],
      [{ claims: { sub: "client" } }, 403],
      [{ headers: { "isto-person": "boris" } }, 400],
    ];
    for (const [testCase, expectedStatus] of cases) {
      const token = await issuer.signToken({ aud: url, sub: "ana", ...testCase.claims }, testCase.tokenHeader);
      const { status } = await postRequest(url, { authorization: `Bearer ${token}`, ...testCase.headers });
      expect(status, JSON.stringify(testCase)).toBe(expectedStatus);
    }
  });
});
