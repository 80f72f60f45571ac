import { describe, expect, it, vi } from "vitest";
import { limits } from "../../../../schemas/rules/limits.ts";
import { deferAnswers, startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";

const PUBLISH = "intent_publish_intent";

/** Repeats a call while its outcome is `waiting`, as a model does. */
async function callUntilDone(tools, name, args, options = {}) {
  for (;;) {
    const reply = await tools.callTool(name, args, options);
    if (reply.result?.outcome !== "waiting") return reply.result ?? reply;
  }
}

describe("a prompt that callTool returned", () => {
  it("survives a restart, and can be answered once at another instance", async () => {
    const { openTools, alfaHolder, betaHolder } = await startProxyFixture();
    const firstTools = openTools();
    const { prompt } = await firstTools.callTool(PUBLISH, WISH_ARGUMENTS, { person: "ana" });
    await firstTools.close();
    await firstTools.resolver.close();

    const secondTools = openTools();
    const editedPrompt = { ...prompt, wish: { statement: "edited" } };
    const { result } = await secondTools.answerPrompt(editedPrompt, { url: alfaHolder.url }, { person: "ana" });
    expect(result).toMatchObject({ outcome: "published", wish: { statement: WISH_ARGUMENTS.statement } });
    expect((await secondTools.answerPrompt(prompt, { url: betaHolder.url }, { person: "ana" })).result.outcome).toBe(
      "refused",
    );
    for (const tools of [secondTools, openTools()]) {
      const continuationReply = await tools.callTool(PUBLISH, { requestId: prompt.id }, { person: "ana" });
      expect(continuationReply.result).toMatchObject({ outcome: "published", intentCode: result.intentCode });
    }
    expect([alfaHolder.getToolCalls().length, betaHolder.receivedRequests]).toEqual([1, []]);
  });

  it("and its result are not available to another person", async () => {
    const { openTools, alfaHolder } = await startProxyFixture();
    const tools = openTools();
    const { prompt } = await tools.callTool(PUBLISH, WISH_ARGUMENTS, { person: "ana" });
    const otherPerson = { person: "boris" };
    expect((await tools.answerPrompt(prompt, { url: alfaHolder.url }, otherPerson)).result.outcome).toBe("refused");
    expect(alfaHolder.receivedRequests).toEqual([]);
    const { intentCode } = (await tools.answerPrompt(prompt, { url: alfaHolder.url }, { person: "ana" })).result;
    expect((await tools.callTool(PUBLISH, { requestId: prompt.id }, otherPerson)).result.outcome).toBe("refused");
    expect((await tools.callTool("intent_get_intent", { intentCode }, otherPerson)).result.code).toBe("unknown-code");
    expect((await tools.callTool(PUBLISH, WISH_ARGUMENTS, { person: undefined })).result.message).toMatch(/person/);
  });

  it("sends nothing after the person has cancelled", async () => {
    const { openTools, alfaHolder } = await startProxyFixture();
    const tools = openTools();
    const { prompt } = await tools.callTool(PUBLISH, WISH_ARGUMENTS);
    expect((await tools.answerPrompt(prompt, undefined)).result.outcome).toBe("cancelled");
    await tools.answerPrompt(prompt, { url: alfaHolder.url });
    expect(alfaHolder.receivedRequests).toEqual([]);
  });

  it("refuses its requestId with another statement or tool", async () => {
    const { openTools, alfaHolder } = await startProxyFixture();
    const tools = openTools();
    const { prompt } = await tools.callTool(PUBLISH, WISH_ARGUMENTS);
    await tools.answerPrompt(prompt, { url: alfaHolder.url });
    for (const instance of [tools, openTools()]) {
      for (const [name, statement] of [
        [PUBLISH, "Fabia"],
        ["intent_search_offers", WISH_ARGUMENTS.statement],
      ]) {
        const { result } = await instance.callTool(name, { ...WISH_ARGUMENTS, statement, requestId: prompt.id });
        expect(result).toMatchObject({ outcome: "refused", message: expect.stringContaining("another wish") });
      }
    }
    expect(alfaHolder.getToolCalls()).toHaveLength(1);
  });

  it("is skipped after always, until askAgain is passed", async () => {
    const { openTools, betaHolder } = await startProxyFixture();
    const tools = openTools();
    const publishWish = (args) => tools.callTool(PUBLISH, { ...WISH_ARGUMENTS, ...args });
    await tools.answerPrompt((await publishWish({ statement: "one" })).prompt, { url: betaHolder.url });
    await tools.answerPrompt((await publishWish({ statement: "two" })).prompt, { url: betaHolder.url, remember: true });
    expect((await publishWish({ statement: "three" })).result).toMatchObject({
      outcome: "published",
      remembered: expect.stringContaining("beta.example"),
    });
    expect((await publishWish({ statement: "four", askAgain: true })).prompt.rows).toHaveLength(2);
  });
});

describe("a call that exceeds responseTimeoutMs", () => {
  async function startWaitingCall() {
    const fixture = await startProxyFixture();
    const tools = fixture.openTools({ responseTimeoutMs: 50 });
    const prompts = [];
    const chooser = (prompt, { signal }) => new Promise((answer) => prompts.push({ prompt, signal, answer }));
    let waitingResult;
    while (prompts.length === 0) waitingResult = (await tools.callTool(PUBLISH, WISH_ARGUMENTS, { chooser })).result;
    return { ...fixture, tools, prompts, waitingResult };
  }

  it("is waiting by default within the 25 seconds after which some agent apps time out", () => {
    expect(limits.toolResponseTimeoutMs).toBeLessThan(25_000);
  });

  it("returns waiting, and the wish is sent as soon as the person answers", async () => {
    const { tools, openTools, prompts, waitingResult, alfaHolder } = await startWaitingCall();
    const { requestId } = waitingResult;
    expect([waitingResult.outcome, requestId, alfaHolder.receivedRequests]).toEqual([
      "waiting",
      prompts[0].prompt.id,
      [],
    ]);
    prompts[0].answer({ url: alfaHolder.url });
    await expect.poll(() => alfaHolder.intents.size).toBe(1);
    const expected = { outcome: "published", intentCode: [...alfaHolder.intents.keys()][0] };
    expect(await callUntilDone(tools, PUBLISH, WISH_ARGUMENTS)).toMatchObject({ ...expected, repeated: false });
    expect(await callUntilDone(tools, PUBLISH, { requestId })).toMatchObject(expected);
    expect(await callUntilDone(openTools(), PUBLISH, { ...WISH_ARGUMENTS, requestId })).toMatchObject(expected);
    expect([prompts.length, alfaHolder.getToolCalls().length]).toEqual([1, 1]);
  });

  it("uses a preference that the person states meanwhile", async () => {
    const { tools, prompts, betaHolder } = await startWaitingCall();
    await tools.resolver.prefer(WISH_ARGUMENTS, betaHolder.host);
    expect(await callUntilDone(tools, PUBLISH, WISH_ARGUMENTS)).toMatchObject({
      outcome: "published",
      holder: { host: betaHolder.host },
    });
    expect(prompts[0].signal.aborted).toBe(true);
  });

  it("returns waiting while the registry does not respond", async () => {
    const { openTools, testNetwork } = await startProxyFixture();
    const registries = [`${await testNetwork.serveHttp(() => {})}/registry.json`];
    const tools = openTools({ responseTimeoutMs: 50 }, { registries });
    for (const [name, args] of [
      [PUBLISH, WISH_ARGUMENTS],
      ["registry_find_holders", { country: "SK", category: "vehicle" }],
    ]) {
      expect((await tools.callTool(name, args)).result.outcome).toBe("waiting");
    }
  });

  it("completes a withdrawal at a slow holder once", async () => {
    const { openTools, alfaHolder } = await startProxyFixture();
    const tools = openTools({ responseTimeoutMs: 50 });
    const { intentCode } = await callUntilDone(tools, PUBLISH, WISH_ARGUMENTS, {
      chooser: async () => ({ url: alfaHolder.url }),
    });
    const releaseAnswers = deferAnswers(alfaHolder, ({ message }) => message?.method === "tools/call");
    expect((await tools.callTool("intent_withdraw_intent", { intentCode })).result.outcome).toBe("waiting");
    releaseAnswers();
    expect(await callUntilDone(tools, "intent_withdraw_intent", { intentCode })).toMatchObject({ status: "withdrawn" });
    expect(alfaHolder.getToolCalls()).toHaveLength(2);
  });

  it("returns waiting at another instance while the holder has not answered", async () => {
    const { openTools, prompts, waitingResult, alfaHolder } = await startWaitingCall();
    const releaseAnswers = deferAnswers(alfaHolder);
    prompts[0].answer({ url: alfaHolder.url });
    await expect.poll(() => alfaHolder.getToolCalls()).toHaveLength(1);
    const otherTools = openTools({ responseTimeoutMs: 50 });
    const args = { ...WISH_ARGUMENTS, requestId: waitingResult.requestId };
    expect((await otherTools.callTool(PUBLISH, args)).result).toMatchObject({
      outcome: "waiting",
      requestId: waitingResult.requestId,
    });
    releaseAnswers();
    expect(await callUntilDone(otherTools, PUBLISH, args)).toMatchObject({ outcome: "published" });
  });
});

describe("a prompt in a chooser", () => {
  async function startChooser() {
    const fixture = await startProxyFixture();
    const tools = fixture.openTools({ responseTimeoutMs: 2 * limits.promptTtlMs }, { clock: () => Date.now() });
    const prompts = [];
    const chooser = (prompt, { signal }) => new Promise((answer) => prompts.push({ prompt, signal, answer }));
    return {
      ...fixture,
      tools,
      prompts,
      publishWish: (args, signal) => tools.callTool(PUBLISH, { ...WISH_ARGUMENTS, ...args }, { chooser, signal }),
    };
  }

  it("is cancelled when the last call that waits for it is aborted", async () => {
    const { tools, prompts, publishWish } = await startChooser();
    const controllers = [new AbortController(), new AbortController()];
    const calls = [publishWish({}, controllers[0].signal)];
    const [{ prompt, signal }] = await vi.waitUntil(() => prompts.length > 0 && prompts, 30_000);
    calls.push(tools.callTool(PUBLISH, { requestId: prompt.id }, { signal: controllers[1].signal }));
    for (const [index, controller] of controllers.entries()) {
      expect(signal.aborted).toBe(false);
      controller.abort();
      await expect(calls[index]).rejects.toThrow();
    }
    expect(signal.aborted).toBe(true);
    expect((await tools.callTool(PUBLISH, { requestId: prompt.id })).result.outcome).toBe("cancelled");
    expect(await tools.resolver.getPromptState(prompt.id)).toMatchObject({ state: "cancelled-by-agent" });
  });

  it("expires after 15 minutes, and a later answer sends nothing", async ({ onTestFinished }) => {
    const { prompts, publishWish, alfaHolder } = await startChooser();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const call = publishWish();
    await vi.waitUntil(() => prompts.length > 0, 30_000);
    await vi.advanceTimersByTimeAsync(limits.promptTtlMs + 1000);
    prompts[0].answer({ url: alfaHolder.url });
    expect((await call).result).toMatchObject({ outcome: "cancelled", message: expect.stringContaining("expired") });
    expect(alfaHolder.receivedRequests).toEqual([]);
  });

  it("keeps its signal until the send has ended, and close() waits for that", async () => {
    const { tools, prompts, publishWish, alfaHolder } = await startChooser();
    const releaseAnswers = deferAnswers(alfaHolder);
    const call = publishWish();
    await vi.waitUntil(() => prompts.length > 0, 30_000);
    prompts[0].answer({ url: alfaHolder.url });
    await expect.poll(() => alfaHolder.getToolCalls()).toHaveLength(1);
    expect(prompts[0].signal.aborted).toBe(false);
    const closeCompletion = tools.close();
    releaseAnswers();
    await closeCompletion;
    expect(await tools.resolver.listIntents()).toMatchObject([{ state: "published" }]);
    expect((await call).result.outcome).toBe("published");
  });
});
