import { describe, expect, it } from "vitest";
import { getWireSize } from "../../../../resolver/tools/results/size-limit.ts";
import { HOLDER_FAULTS, stubMatches } from "../../../support/resolver/intents/holder-faults.ts";
import { startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";

const [PUBLISH, LIST_MATCHES] = ["intent_publish_intent", "intent_list_matches"];

async function setUpPublishedWish() {
  const fixture = await startProxyFixture();
  const tools = fixture.openTools();
  const { prompt } = await tools.callTool(PUBLISH, WISH_ARGUMENTS);
  await tools.answerPrompt(prompt, { urls: fixture.holders.map(({ url }) => url) });
  return { ...fixture, tools, listMatches: async (args) => (await tools.callTool(LIST_MATCHES, args)).result };
}

describe("intent_list_matches without a code", () => {
  it("marks a match as new once, even if a background poll fetched it first", async () => {
    const { tools, alfaHolder, betaHolder, listMatches } = await setUpPublishedWish();
    const matches = [{ id: 1, matchedAt: "2026-01-01T00:00:00Z" }];
    stubMatches(alfaHolder, matches);
    await tools.resolver.pollMatches({ background: true });
    expect(await listMatches()).toMatchObject({
      newCount: 1,
      matches: [{ host: alfaHolder.host, isNew: true, match: matches[0] }],
      inactiveWishes: [{ host: betaHolder.host, status: "awaiting_consent" }],
    });
    matches.push({ id: 2 });
    expect((await listMatches()).matches.map(({ match, isNew }) => [match.id, isNew])).toEqual([
      [2, true],
      [1, false],
    ]);
    expect((await listMatches({ since: "2026-06-01" })).matches).toMatchObject([{ isNew: false }]);
  });

  it("does not mark a match as new after a call with a code has returned it", async () => {
    const { tools, alfaHolder, listMatches } = await setUpPublishedWish();
    const matches = [{ id: "saved" }];
    stubMatches(alfaHolder, matches);
    await tools.resolver.pollMatches();
    matches.push({ id: "unsaved" });
    await listMatches({ intentCode: [...alfaHolder.intents.keys()][0] });
    matches.push({ id: "unread" });
    const newMatches = (await listMatches()).matches.filter(({ isNew }) => isNew);
    expect(newMatches).toMatchObject([{ match: { id: "unread" } }]);
    expect(await tools.resolver.listSavedMatches()).toHaveLength(3);
  });

  it("pages under 25 KB, and keeps the matches of an unread page new", async () => {
    const { holders, listMatches } = await setUpPublishedWish();
    const matches = Array.from({ length: 40 }, (_, id) => ({ id, title: "ž".repeat(300) }));
    for (const holder of holders) stubMatches(holder, matches);
    const pages = [await listMatches()];
    while (pages.at(-1).nextCursor) pages.push(await listMatches({ cursor: pages.at(-1).nextCursor }));
    const newMatches = pages.flatMap((page) => page.matches).filter(({ isNew }) => isNew);
    expect(new Set(newMatches.map(({ host, match }) => `${host} ${match.id}`)).size).toBe(80);
    expect(Math.max(...pages.map(getWireSize))).toBeLessThan(24_000);
    expect((await listMatches()).newCount).toBe(0);
  });

  it.each(Object.keys(HOLDER_FAULTS))("names a holder that is %s, and lists the other's matches", async (fault) => {
    const { openTools, alfaHolder, betaHolder } = await setUpPublishedWish();
    HOLDER_FAULTS[fault](alfaHolder);
    stubMatches(betaHolder, [{ id: 1 }]);
    const tools = openTools({ responseTimeoutMs: 2000 });
    await expect
      .poll(async () => (await tools.callTool(LIST_MATCHES)).result, { timeout: 20_000 })
      .toMatchObject({
        outcome: "answered",
        failedWishes: [{ host: alfaHolder.host }],
        matches: [{ host: betaHolder.host }],
      });
  });
});

describe("a deferred wish", () => {
  const propertyWish = { ...WISH_ARGUMENTS, category: "property", statement: "byt v Žiline" };
  const PERSON = { person: "ana" };

  it("is reported once a holder matches, and is sent only after the person has been asked", async () => {
    const { openTools, holders, testNetwork, getHolderRequests } = await startProxyFixture();
    const tools = openTools();
    const { resolver } = tools;
    const callTool = async (name, args) => (await tools.callTool(name, args, PERSON)).result;
    expect(await callTool(PUBLISH, propertyWish)).toMatchObject({
      outcome: "no-match",
      next: expect.stringMatching(/defer/),
    });
    const { outcome, intentCode } = await callTool(PUBLISH, { ...propertyWish, defer: true });
    await callTool(PUBLISH, { ...propertyWish, defer: true });
    expect([outcome, (await callTool("intent_list_intents")).intents]).toMatchObject(["deferred", [{ intentCode }]]);
    expect((await resolver.iteratePeople().next()).value).toBe("ana");
    expect(await resolver.checkDeferredWishes(PERSON)).toEqual([]);

    const holder = testNetwork.addHolder("byty.example", { categories: ["property"] });
    holders.push(holder);
    await resolver.refresh();
    await resolver.prefer(propertyWish, holder.host, PERSON);
    expect(await resolver.checkDeferredWishes(PERSON)).toMatchObject([{ isNew: true, holderCount: 1 }]);
    expect(await resolver.checkDeferredWishes(PERSON)).toMatchObject([{ isNew: false }]);
    expect((await callTool(LIST_MATCHES)).readyWishes).toMatchObject([{ intentCode, category: "property" }]);
    const { prompt } = await tools.callTool(PUBLISH, propertyWish, PERSON);
    expect(getHolderRequests()).toEqual([]);

    HOLDER_FAULTS.down(holder);
    await tools.answerPrompt(prompt, { url: holder.url }, PERSON);
    expect(await resolver.listDeferredWishes(PERSON)).toHaveLength(1);
    holder.intercept = undefined;
    await tools.callTool(PUBLISH, propertyWish, { ...PERSON, chooser: async () => ({ url: holder.url }) });
    expect([holder.intents.size, await resolver.listDeferredWishes(PERSON)]).toEqual([1, []]);
  });

  it("is replaced by a deferred or a published version", async () => {
    const { openTools, alfaHolder } = await startProxyFixture();
    const tools = openTools();
    const { id } = await tools.resolver.deferWish(propertyWish, { statement: "byt" });
    const { result } = await tools.callTool(PUBLISH, { ...propertyWish, replaces: id });
    expect(await tools.resolver.listDeferredWishes()).toMatchObject([
      { id: result.intentCode, wish: { statement: propertyWish.statement } },
    ]);

    await tools.resolver.prefer(WISH_ARGUMENTS, alfaHolder.host);
    const { prompt } = await tools.callTool(PUBLISH, { ...WISH_ARGUMENTS, replaces: result.intentCode });
    expect(await tools.resolver.listDeferredWishes()).toHaveLength(1);
    await tools.answerPrompt(prompt, { url: alfaHolder.url });
    expect([alfaHolder.intents.size, await tools.resolver.listDeferredWishes()]).toEqual([1, []]);
  });

  it("can be sent after its buyBy has passed, and is then deleted", async () => {
    const { openTools, openResolver, alfaHolder } = await startProxyFixture();
    const pastResolver = openResolver({ clock: () => Date.parse("2020-01-01") });
    await pastResolver.deferWish(WISH_ARGUMENTS, { statement: "kombi", buyBy: "2020-02-01" });
    const tools = openTools();
    const [readyWish] = (await tools.callTool(LIST_MATCHES)).result.readyWishes;
    expect(readyWish.wish).toEqual({ statement: "kombi" });
    await tools.callTool(
      PUBLISH,
      { ...WISH_ARGUMENTS, ...readyWish.wish },
      { chooser: async () => ({ url: alfaHolder.url }) },
    );
    expect([alfaHolder.intents.size, await tools.resolver.listDeferredWishes()]).toEqual([1, []]);
  });

  it("is deleted by intent_withdraw_intent, and cannot contain contact data", async () => {
    const tools = (await startProxyFixture()).openTools();
    const { id } = await tools.resolver.deferWish(propertyWish, { statement: "byt" });
    const withdrawIntent = async () => (await tools.callTool("intent_withdraw_intent", { intentCode: id })).result;
    expect([await withdrawIntent(), await withdrawIntent()]).toMatchObject([
      { status: "withdrawn" },
      { code: "unknown-code" },
    ]);
    await expect(tools.resolver.deferWish(propertyWish, { statement: "byt, ana@example.org" })).rejects.toMatchObject({
      code: "contact-email",
    });
  });
});
