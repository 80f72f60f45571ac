import { createHmac, randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import { createLazyChooser } from "../../../../resolver/proxy/choosers.ts";
import { VIEW_LOAD_TIMEOUT_MS } from "../../../../resolver/proxy/view/prompt-assignments.ts";
import { COMMAND_TOOL_NAME, QUERY_TOOL_NAME, VIEW_META_KEY } from "../../../../resolver/proxy/view/protocol.ts";
import { limits } from "../../../../schemas/rules/limits.ts";
import {
  connectInProcess,
  connectOverHttp,
  REVISIONS,
  selectOption,
} from "../../../support/resolver/proxy/agent-app.ts";
import { getHostHeaders } from "../../../support/resolver/proxy/http-proxy.ts";
import { startInstance } from "../../../support/resolver/proxy/in-process-instance.ts";
import { deferAnswers, startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";

const formatRequest = (action, input = {}) => JSON.stringify({ id: randomUUID(), action, input });
const signRequest = (request, { id, secret }) => ({
  request,
  tokenId: id,
  signature: createHmac("sha256", secret).update(request).digest("hex"),
});
const callViewTool = async ({ client }, name, args) =>
  (await client.callTool({ name, arguments: args }))._meta[VIEW_META_KEY];
const runQuery = (app, action, input) => callViewTool(app, QUERY_TOOL_NAME, { request: formatRequest(action, input) });
const getToken = async (app) => (await runQuery(app, "getOverview")).token;
const postCommand = (app, args) => callViewTool(app, COMMAND_TOOL_NAME, args);
const runCommand = async (app, action, input) =>
  postCommand(app, signRequest(formatRequest(action, input), await getToken(app)));

const connectPerson = ({ url }, person, options = {}) =>
  connectOverHttp(url, { headers: getHostHeaders(person), hasView: true, ...options });

const CONNECTORS = {
  stdio: (fixture, options) => connectInProcess(fixture.openTools(), options),
  HTTP: async (fixture, options) => connectPerson(await startInstance(fixture), "ana", options),
};

describe.each(REVISIONS)("in revision %s", (revision) => {
  it.each(Object.keys(CONNECTORS))("over %s, only a client with MCP Apps gets the view", async (transport) => {
    const fixture = await startProxyFixture();
    const connectClient = (options) => CONNECTORS[transport](fixture, { revision, ...options });
    const plainApp = await connectClient({ hasView: false });
    expect(JSON.stringify(await plainApp.client.listTools())).not.toMatch(/ui:\/\/|isto_view/);
    await expect(runQuery(plainApp, "getOverview")).rejects.toThrow("Unknown tool");

    const app = await connectClient({ hasView: true, answerForm: selectOption("Alfa") });
    const { tools } = await app.client.listTools();
    const getToolMeta = (toolName) => tools.find(({ name }) => name === toolName)._meta.ui;
    expect(getToolMeta(COMMAND_TOOL_NAME)).toEqual({ visibility: ["app"] });
    const { contents } = await app.client.readResource({ uri: getToolMeta("intent_publish_intent").resourceUri });
    expect(contents).toMatchObject([
      { mimeType: "text/html;profile=mcp-app", text: expect.stringMatching(/^<!doctype/) },
    ]);
    expect(Buffer.byteLength(contents[0].text)).toBeLessThan(130_000);

    const { outcome, requestId } = await app.publish();
    expect([outcome, app.forms]).toEqual(["waiting", []]);
    await runCommand(app, "answerPrompt", { promptId: requestId, answer: { url: fixture.betaHolder.url } });
    expect(await app.publish()).toMatchObject({ outcome: "published", holder: { host: "beta.example" } });
  });
});

it("lets a model that sees everything but _meta neither choose nor erase", async () => {
  const { openTools, alfaHolder, betaHolder, getHolderRequests } = await startProxyFixture();
  const app = await connectInProcess(openTools(), { hasView: true });
  const { requestId, text } = await app.publish();
  const token = await getToken(app);
  const personCommand = signRequest(
    formatRequest("answerPrompt", { promptId: requestId, answer: { url: betaHolder.url } }),
    token,
  );

  // This host shows the model the view's tools, and the arguments of the person's command before it runs.
  const queryResult = await app.call(QUERY_TOOL_NAME, { request: formatRequest("getRequest", { requestId }) });
  const visibleText = JSON.stringify([text, queryResult, personCommand, await app.client.listTools()]);
  expect(visibleText).not.toContain(token.secret);
  const modelRequests = [
    formatRequest("answerPrompt", { promptId: requestId, answer: { url: alfaHolder.url } }),
    formatRequest("eraseData"),
  ];
  for (const request of modelRequests) {
    const attempts = [
      [QUERY_TOOL_NAME, { request }],
      [COMMAND_TOOL_NAME, { request }],
      [COMMAND_TOOL_NAME, { ...personCommand, request }],
      ...["", ...new Set(visibleText.match(/[\w-]{32,}/g))].map((secret) => [
        COMMAND_TOOL_NAME,
        signRequest(request, { id: token.id, secret }),
      ]),
    ];
    for (const [name, args] of attempts) expect(await app.call(name, args)).toMatchObject({ outcome: "refused" });
  }
  expect(getHolderRequests()).toEqual([]);
  expect((await postCommand(app, personCommand)).value).toMatchObject({ outcome: "published" });
  expect([alfaHolder.intents.size, betaHolder.intents.size]).toEqual([0, 1]);
});

describe("a token", () => {
  it("is valid once, at any instance, and only for its person", async () => {
    const firstInstance = await startInstance(await startProxyFixture());
    const secondInstance = await startInstance(firstInstance);
    const apps = [await connectPerson(firstInstance, "ana"), await connectPerson(secondInstance, "ana")];
    const command = signRequest(formatRequest("eraseData"), await getToken(apps[0]));
    expect((await postCommand(await connectPerson(secondInstance, "boris"), command)).outcome).toBe("invalid-token");
    expect((await postCommand(apps[1], command)).outcome).toBe("done");
    for (const app of apps) expect((await postCommand(app, command)).outcome).toBe("invalid-token");
  });

  it("expires", async () => {
    let now = Date.now();
    const app = await connectInProcess((await startProxyFixture()).openTools(), { hasView: true, clock: () => now });
    const command = signRequest(formatRequest("eraseData"), await getToken(app));
    now += limits.promptTtlMs;
    expect((await postCommand(app, command)).outcome).toBe("invalid-token");
  });
});

it("returns an answer at another instance to the waiting model, and hides the prompt from another person", async () => {
  const firstInstance = await startInstance(await startProxyFixture());
  const secondInstance = await startInstance(firstInstance);
  const model = await connectPerson(firstInstance, "ana");
  const { requestId } = await model.publish();
  const result = model.publish({ requestId });
  const input = { promptId: requestId, answer: { url: firstInstance.betaHolder.url } };
  const boris = await connectPerson(secondInstance, "boris");
  expect((await runQuery(boris, "getRequest", { requestId })).value).toEqual({ kind: "absent" });
  expect((await runCommand(boris, "answerPrompt", input)).value.outcome).toBe("refused");
  await runCommand(await connectPerson(secondInstance, "ana"), "answerPrompt", input);
  expect(await result).toMatchObject({ outcome: "published" });
  expect(firstInstance.betaHolder.intents.size).toBe(1);
});

it("keeps the report of an erasure that outlasts its call", async () => {
  const { openTools, betaHolder } = await startProxyFixture();
  const tools = openTools();
  await tools.answerPrompt((await tools.callTool("intent_publish_intent", WISH_ARGUMENTS)).prompt, {
    url: betaHolder.url,
  });
  const app = await connectInProcess(tools, { hasView: true, responseTimeoutMs: 50 });
  const releaseAnswers = deferAnswers(betaHolder, () => true);
  const request = formatRequest("eraseData");
  const postErasure = async () => postCommand(app, signRequest(request, await getToken(app)));
  expect((await postErasure()).outcome).toBe("waiting");
  releaseAnswers();
  await expect.poll(postErasure).toMatchObject({ value: { withdrawnCount: 1, deletedCount: 1 } });
});

describe("the order of prompts", () => {
  async function connectWithClock(options) {
    const fixture = await startProxyFixture();
    let now = Date.now();
    const app = await connectInProcess(fixture.openTools(), { hasView: true, clock: () => now, ...options });
    return { ...fixture, app, exceedLoadTimeout: () => (now += VIEW_LOAD_TIMEOUT_MS) };
  }
  const selectFirstRow = async ({ rows }) => ({ url: rows[0].options[0].url });

  it("starts with the desktop app", async () => {
    const { app } = await connectWithClock({ appChooser: selectFirstRow });
    expect(await app.publish()).toMatchObject({ outcome: "published" });
  });

  it.each([
    ["the form", { answerForm: selectOption("Beta") }, "published"],
    ["the form of 2026-07-28", { answerForm: selectOption("Beta"), revision: "2026-07-28" }, "published"],
    ["the browser", { browserChooser: selectFirstRow }, "published"],
    ["cannot-ask", {}, "cannot-ask"],
  ])("continues with %s if no view loads", async (_name, options, expectedOutcome) => {
    const { app, exceedLoadTimeout } = await connectWithClock(options);
    expect(await app.publish()).toMatchObject({ outcome: "waiting" });
    exceedLoadTimeout();
    expect(await app.publish()).toMatchObject({ outcome: expectedOutcome });
  });

  it("ends with a view that has loaded, even if the desktop app starts later", async () => {
    let runningAppChooser;
    const { app, exceedLoadTimeout, getHolderRequests } = await connectWithClock({
      appChooser: createLazyChooser(async () => runningAppChooser),
      answerForm: selectOption("Beta"),
      responseTimeoutMs: 50,
    });
    const { requestId } = await app.publish();
    await expect.poll(() => runQuery(app, "getRequest", { requestId })).toMatchObject({ value: { kind: "open" } });
    exceedLoadTimeout();
    runningAppChooser = selectFirstRow;
    expect(await app.publish({ requestId })).toMatchObject({ outcome: "waiting", requestId });
    expect([app.forms, getHolderRequests()]).toEqual([[], []]);
  });
});
