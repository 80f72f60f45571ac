import { describe, expect, it } from "vitest";
import { groupIntents } from "../../../../resolver/index.ts";
import { buildForm } from "../../../../resolver/proxy/form/build-form.ts";
import { parseFormResponse } from "../../../../resolver/proxy/form/parse-form-response.ts";
import { createTools } from "../../../../resolver/tools/create-tools.ts";
import { DAY } from "../../../../schemas/rules/limits.ts";
import { HOLDER_FAULTS, listHolderIntents, repairHolder } from "../../../support/resolver/intents/holder-faults.ts";
import { interceptToolCalls, QUERY, useSenderFixture } from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const PERSON = { person: "ana" };

/** Three listed holders, of which the first two have the active wish `kombi`. */
async function setUpActiveWish(wishFields = {}, resolverOptions = {}) {
  const holders = [fixture.addHolder(), fixture.addHolder(), fixture.addHolder()];
  const registry = await fixture.testNetwork.startMockRegistry(() => holders.map((holder) => holder.buildEntry()));
  const resolver = fixture.openResolver({ registries: [registry.url], ...resolverOptions });
  const [firstHolder, secondHolder] = holders;
  const sendWish = (statement, replaces, fields = {}) =>
    resolver.sendToHolders(
      [firstHolder.selected, secondHolder.selected],
      QUERY,
      { statement, ...fields },
      { ...PERSON, replaces },
    );
  const originalRecords = await sendWish("kombi", undefined, wishFields);
  for (const [index, { intentCode }] of originalRecords.entries()) holders[index].recordConsent(intentCode);
  return {
    resolver,
    holders,
    firstHolder,
    secondHolder,
    sendWish,
    originalCode: originalRecords[0].intentCode,
    originalRecords,
  };
}

describe("replaces", () => {
  it("asks despite a preference, offers the same holders, and withdraws each copy once its replacement is active", async () => {
    const { resolver, firstHolder, secondHolder, originalCode } = await setUpActiveWish();
    await resolver.prefer(QUERY, firstHolder.host, PERSON);
    const tools = createTools(resolver);
    async function replaceWish() {
      const args = { ...QUERY, statement: "sedan", replaces: originalCode };
      const { prompt } = await tools.callTool("intent_publish_intent", args, PERSON);
      expect([prompt.rows.length, prompt.replaces.wish]).toEqual([2, { statement: "kombi" }]);
      expect(buildForm(prompt, {}, "2025-11-25").requestedSchema.required).toEqual(["holder"]);
      const { answer } = parseFormResponse(prompt, {}, { action: "accept", content: { holder: "same-holders" } }, 0);
      const { result } = await tools.answerPrompt(prompt, answer, PERSON);
      return Object.fromEntries(result.deliveries.map(({ host, intentCode }) => [host, intentCode]));
    }
    const codesByHost = await replaceWish();
    expect(await replaceWish()).toEqual(codesByHost);
    await resolver.pollMatches(PERSON);
    expect([firstHolder, secondHolder].map(listHolderIntents)).toEqual(
      Array(2).fill(["kombi active", "sedan awaiting_consent"]),
    );

    firstHolder.recordConsent(codesByHost[firstHolder.host]);
    await resolver.getIntent(codesByHost[firstHolder.host], PERSON);
    expect([firstHolder, secondHolder].map((holder) => listHolderIntents(holder)[0])).toEqual([
      "kombi withdrawn",
      "kombi active",
    ]);

    secondHolder.recordConsent(codesByHost[secondHolder.host]);
    await resolver.pollMatches(PERSON);
    await resolver.pollMatches(PERSON);
    expect(listHolderIntents(secondHolder)).toEqual(["kombi withdrawn", "sedan active"]);
    expect(secondHolder.getToolCalls().filter(({ name }) => name === "intent_withdraw_intent")).toHaveLength(1);
    const groups = groupIntents(await resolver.listIntents(PERSON));
    expect(groups.map(({ wish, records }) => `${wish.statement} ${records.length}`).sort()).toEqual([
      "kombi 2",
      "sedan 2",
    ]);
  });

  it.each(Object.keys(HOLDER_FAULTS))("keeps the old copy at a holder that is %s", async (fault) => {
    const { resolver, firstHolder, secondHolder, sendWish, originalCode } = await setUpActiveWish(
      {},
      { timeouts: { toolCallMs: 1000 } },
    );
    HOLDER_FAULTS[fault](firstHolder);
    secondHolder.recordConsent((await sendWish("sedan", originalCode))[1].intentCode);
    repairHolder(firstHolder);
    await resolver.pollMatches(PERSON);
    expect([firstHolder, secondHolder].map(listHolderIntents)).toEqual([
      ["kombi active"],
      ["kombi withdrawn", "sedan active"],
    ]);
  });

  it("still replaces the old copy when a failed send is retried without replaces", async () => {
    const { resolver, firstHolder, sendWish, originalCode } = await setUpActiveWish();
    HOLDER_FAULTS.down(firstHolder);
    await sendWish("sedan", originalCode);
    repairHolder(firstHolder);
    firstHolder.recordConsent((await sendWish("sedan"))[0].intentCode);
    await resolver.pollMatches(PERSON);
    expect(listHolderIntents(firstHolder)).toEqual(["kombi withdrawn", "sedan active"]);
  });

  it("retries a failed withdrawal at the next status call", async () => {
    const { resolver, firstHolder, sendWish, originalCode } = await setUpActiveWish();
    const [{ intentCode }] = await sendWish("sedan", originalCode);
    firstHolder.recordConsent(intentCode);
    interceptToolCalls(firstHolder, ({ params, response, respond }) =>
      params.name === "intent_withdraw_intent" ? response.destroy() : respond(),
    );
    expect((await resolver.getIntent(intentCode, PERSON)).status).toBe("active");
    repairHolder(firstHolder);
    await resolver.listMatches(intentCode, PERSON);
    expect(listHolderIntents(firstHolder)).toEqual(["kombi withdrawn", "sedan active"]);
  });

  it.each([
    ["a second change", "van", ["kombi withdrawn", "sedan withdrawn", "van active"]],
    ["a reverted change", "kombi", ["kombi active", "sedan withdrawn"]],
  ])("leaves exactly one open wish after %s", async (_, statement, expectedIntents) => {
    const { resolver, firstHolder, sendWish, originalCode } = await setUpActiveWish();
    const [intermediateRecord] = await sendWish("sedan", originalCode);
    await sendWish(statement, intermediateRecord.intentCode);
    for (const intentCode of firstHolder.intents.keys()) firstHolder.recordConsent(intentCode);
    await resolver.pollMatches(PERSON);
    expect(listHolderIntents(firstHolder)).toEqual(expectedIntents);
  });

  it("withdraws nothing if the holder returns the same code for the new wish", async () => {
    const { resolver, firstHolder, sendWish, originalCode } = await setUpActiveWish();
    const structuredContent = { intentCode: originalCode, status: "active" };
    interceptToolCalls(firstHolder, ({ reply }) => reply({ result: { content: [], structuredContent } }));
    await sendWish("sedan", originalCode);
    repairHolder(firstHolder);
    await resolver.pollMatches(PERSON);
    expect(listHolderIntents(firstHolder)).toEqual(["kombi active"]);
  });

  it("rejects another person's code before anything is asked", async () => {
    const { resolver, originalCode } = await setUpActiveWish();
    const options = { person: "boris", wish: { statement: "sedan" }, replaces: originalCode };
    await expect(resolver.begin(QUERY, options)).rejects.toMatchObject({ code: "unknown-code" });
  });
});

describe("renewIntent", () => {
  it("sends the wish once, only where it has expired, and without a past buyBy", async () => {
    const buyBy = new Date(fixture.now + DAY).toISOString().slice(0, 10);
    const { resolver, firstHolder, secondHolder, originalCode } = await setUpActiveWish({ buyBy });
    firstHolder.intents.get(originalCode).status = "expired";
    fixture.now += 4 * DAY;
    await resolver.pollMatches(PERSON);
    const renewWish = () => resolver.renewIntent(originalCode, PERSON);
    const results = [...(await Promise.all([renewWish(), renewWish()])), await renewWish()].flat();
    expect(results.map(({ repeated }) => repeated).sort()).toEqual([false, true, true]);
    expect(results[0].wish).toEqual({ statement: "kombi" });
    expect([firstHolder, secondHolder].map(listHolderIntents)).toEqual([
      ["kombi expired", "kombi awaiting_consent"],
      ["kombi active"],
    ]);
  });

  it("does not send the wish to a holder from which the person withdrew it", async () => {
    const { resolver, firstHolder, secondHolder, originalRecords, originalCode } = await setUpActiveWish();
    secondHolder.intents.get(originalRecords[1].intentCode).status = "expired";
    await resolver.withdraw(originalCode, PERSON);
    await resolver.pollMatches(PERSON);
    await resolver.renewIntent(originalCode, PERSON);
    await resolver.renewIntent(originalCode, PERSON);
    expect([firstHolder.intents.size, secondHolder.intents.size]).toEqual([1, 2]);
  });

  it("refuses a holder that is no longer listed", async () => {
    const { resolver, holders, firstHolder, originalCode } = await setUpActiveWish();
    firstHolder.intents.get(originalCode).status = "expired";
    await resolver.getIntent(originalCode, PERSON);
    holders.shift();
    await resolver.refresh();
    await expect(resolver.renewIntent(originalCode, PERSON)).rejects.toMatchObject({ code: "holder-changed" });
  });
});
