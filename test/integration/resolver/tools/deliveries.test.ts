import { describe, expect, it } from "vitest";
import { HOLDER_FAULTS, repairHolder } from "../../../support/resolver/intents/holder-faults.ts";
import { deferAnswers, startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";

const PUBLISH = "intent_publish_intent";

async function publishWish(tools, answer, args = WISH_ARGUMENTS) {
  const { prompt } = await tools.callTool(PUBLISH, args);
  return { prompt, ...(await tools.answerPrompt(prompt, answer)) };
}

const getOutcomes = ({ deliveries }) => Object.fromEntries(deliveries.map(({ host, outcome }) => [host, outcome]));

describe("a publish at several holders", () => {
  it("has a code and a consent link per holder, and a repeat sends nothing", async () => {
    const { openTools, holders, alfaHolder, betaHolder } = await startProxyFixture();
    const [tools, urls] = [openTools(), [alfaHolder.url, betaHolder.url, alfaHolder.url]];
    const { prompt, result } = await publishWish(tools, { urls });
    const expectedDeliveries = holders.map(({ host, intents }) => {
      const [{ intentCode, consentPath }] = intents.values();
      return { host, outcome: "published", intentCode, consentUrl: `https://${host}${consentPath}` };
    });
    expect(result).toMatchObject({ outcome: "published", repeated: false, deliveries: expectedDeliveries });
    expect(result).not.toHaveProperty("consentUrl");

    expect((await tools.answerPrompt(prompt, { urls })).result).toMatchObject({
      outcome: "refused",
      requestId: prompt.id,
    });
    expect((await publishWish(tools, { urls })).result).toMatchObject({
      repeated: true,
      deliveries: expectedDeliveries,
    });
    const continuationReply = await openTools().callTool(PUBLISH, { requestId: prompt.id });
    expect(getOutcomes(continuationReply.result)).toEqual(getOutcomes(result));
    expect(holders.map((holder) => holder.getToolCalls().length)).toEqual([1, 1]);
  });

  it.each([
    ["down", "unavailable"],
    ["malformed", "unknown"],
    ["unresponsive", "unknown"],
  ])("succeeds at one holder while the other is %s", async (fault, expectedOutcome) => {
    const { openTools, alfaHolder, betaHolder } = await startProxyFixture();
    HOLDER_FAULTS[fault](alfaHolder);
    const tools = openTools({}, { timeouts: { toolCallMs: 1500 } });
    const { result } = await publishWish(tools, { urls: [alfaHolder.url, betaHolder.url] });
    expect(result.outcome).toBe("published");
    expect(getOutcomes(result)).toEqual({ [alfaHolder.host]: expectedOutcome, [betaHolder.host]: "published" });

    repairHolder(alfaHolder);
    const retryReply = await publishWish(tools, { urls: [alfaHolder.url, betaHolder.url], confirm: ["resend"] });
    expect(retryReply.result.deliveries).toMatchObject([
      { outcome: "published", repeated: false },
      { outcome: "published", repeated: true },
    ]);
    expect([alfaHolder.intents.size, betaHolder.intents.size]).toEqual([1, 1]);
  });

  it("returns a finished delivery while another holder has not answered", async () => {
    const { openTools, alfaHolder, betaHolder } = await startProxyFixture();
    const releaseAnswers = deferAnswers(alfaHolder);
    const { prompt } = await openTools().callTool(PUBLISH, WISH_ARGUMENTS);
    const tools = openTools({ responseTimeoutMs: 100 });
    await tools.answerPrompt(prompt, { urls: [alfaHolder.url, betaHolder.url] });
    const continueRequest = async () => (await tools.callTool(PUBLISH, { requestId: prompt.id })).result;
    await expect
      .poll(continueRequest, { timeout: 20_000 })
      .toMatchObject({ outcome: "waiting", deliveries: [{ host: betaHolder.host, consentUrl: expect.any(String) }] });
    releaseAnswers();
    await expect
      .poll(continueRequest, { timeout: 20_000 })
      .toMatchObject({ deliveries: [{ outcome: "published" }, { outcome: "published" }] });
  });

  it("refuses six holders, a holder that was not offered, and several for a search", async () => {
    const { openTools, holders, testNetwork, getHolderRequests } = await startProxyFixture();
    holders.push(...["c", "d", "e", "f"].map((name) => testNetwork.addHolder(`${name}.example`)));
    const [tools, urls] = [openTools(), holders.map(({ url }) => url)];
    const { prompt } = await tools.callTool(PUBLISH, WISH_ARGUMENTS);
    for (const answer of [{ urls }, { urls: [] }, { urls: [urls[0], "https://other.example/mcp"] }, { urls: [{}] }]) {
      expect((await tools.answerPrompt(prompt, answer)).result.outcome).toBe("refused");
    }
    const searchReply = await tools.callTool("intent_search_offers", WISH_ARGUMENTS);
    expect((await tools.answerPrompt(searchReply.prompt, { urls: urls.slice(0, 2) })).result.message).toMatch(
      /allows 1/,
    );
    expect(getHolderRequests()).toEqual([]);

    const { result } = await tools.answerPrompt(prompt, { urls: urls.slice(1) });
    expect(Object.values(getOutcomes(result))).toEqual(Array(5).fill("published"));
  });

  it("skips a holder that was delisted while the prompt was open", async () => {
    const { openTools, holders, alfaHolder, betaHolder } = await startProxyFixture();
    const tools = openTools();
    const { prompt } = await tools.callTool(PUBLISH, WISH_ARGUMENTS);
    holders.shift();
    await tools.resolver.refresh();
    const { result } = await tools.answerPrompt(prompt, { urls: [alfaHolder.url, betaHolder.url] });
    expect([getOutcomes(result), alfaHolder.getToolCalls()]).toEqual([
      { [alfaHolder.host]: "refused", [betaHolder.host]: "published" },
      [],
    ]);
  });

  it("remembers all selected holders, and asks anyway with askAgain", async () => {
    const { openTools, alfaHolder, betaHolder } = await startProxyFixture();
    const tools = openTools();
    await publishWish(tools, { urls: [alfaHolder.url, betaHolder.url], remember: true });
    const { result } = await tools.callTool(PUBLISH, { ...WISH_ARGUMENTS, statement: "sedan" });
    expect(getOutcomes(result)).toEqual({ [alfaHolder.host]: "published", [betaHolder.host]: "published" });
    expect(result.remembered).toContain(`${alfaHolder.host}, ${betaHolder.host}`);
    expect((await tools.callTool(PUBLISH, { ...WISH_ARGUMENTS, askAgain: true })).prompt.maxSelectionCount).toBe(5);
  });
});

describe("a withdrawal", () => {
  it("lists the copies and the previous version that are still open", async () => {
    const { openTools, alfaHolder, betaHolder } = await startProxyFixture();
    const [tools, answer] = [openTools(), { urls: [alfaHolder.url, betaHolder.url] }];
    const publishAndListCodes = async (args) =>
      (await publishWish(tools, answer, args)).result.deliveries.map(({ intentCode }) => intentCode);
    const withdrawIntent = async (intentCode) =>
      (await tools.callTool("intent_withdraw_intent", { intentCode })).result;
    const listOpenCodes = ({ openCopies }) => openCopies.map(({ intentCode }) => intentCode).sort();
    await publishAndListCodes({ ...WISH_ARGUMENTS, statement: "an unrelated wish" });
    const oldCodes = await publishAndListCodes(WISH_ARGUMENTS);
    const newCodes = await publishAndListCodes({ ...WISH_ARGUMENTS, statement: "Fabia", replaces: oldCodes[0] });

    expect(listOpenCodes(await withdrawIntent(newCodes[0]))).toEqual([...oldCodes, newCodes[1]].sort());
    expect(listOpenCodes(await withdrawIntent(oldCodes[0]))).toEqual([oldCodes[1], newCodes[1]].sort());
    expect(await withdrawIntent(newCodes[1])).toMatchObject({
      openCopies: [{ intentCode: oldCodes[1] }],
      next: expect.stringMatching(/still open/),
    });
    expect(await withdrawIntent(oldCodes[1])).not.toHaveProperty("openCopies");
  });
});
