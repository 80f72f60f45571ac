import { describe, expect, it } from "vitest";
import { getWishDigest } from "../../../../resolver/intents/deduplication.ts";
import { createTools } from "../../../../resolver/tools/index.ts";
import {
  countPublishCalls,
  QUERY,
  stubToolResult,
  useSenderFixture,
  WISH,
} from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();

async function startWithoutStorage() {
  const holder = fixture.addHolder();
  const registry = await fixture.testNetwork.startMockRegistry(() => [holder.buildEntry()]);
  const resolver = fixture.openResolver({ home: undefined, registries: [registry.url] });
  return { holder, resolver, sendWish: (options) => resolver.send(holder.selected, QUERY, WISH, options) };
}

describe("without home, store and person", () => {
  it("gives each sender of an identical wish its own code, link and record", async () => {
    const { resolver, sendWish } = await startWithoutStorage();
    const [first, second] = [await sendWish(), await sendWish()];
    for (const field of ["id", "intentCode", "consentUrl"]) expect(second[field]).not.toBe(first[field]);
    expect(await resolver.withdraw(first.intentCode)).toMatchObject({ status: "withdrawn" });
    expect(await resolver.listOpenCopies(second.intentCode)).toMatchObject([{ id: second.id }]);
    expect(await resolver.getIntentRecord(`${getWishDigest(WISH)}-1`)).toBeUndefined();
    expect(await resolver.deleteIntent(first.id)).toBe(true);
    expect(await resolver.findIntentByCode(first.intentCode)).toBeUndefined();
    expect(await resolver.getIntentRecord(second.id)).toMatchObject({ id: second.id, intentCode: second.intentCode });
  });

  it.each(["same-code", "unsafe code"])("keeps the senders apart if the holder returns %j to both", async (code) => {
    const { holder, resolver, sendWish } = await startWithoutStorage();
    stubToolResult(holder, { structuredContent: { intentCode: code, status: "awaiting_consent" } });
    for (const { id, intentCode } of [await sendWish(), await sendWish()]) {
      expect(intentCode).not.toContain(getWishDigest(WISH));
      expect(await resolver.findIntentByCode(intentCode)).toMatchObject({ id });
    }
  });

  it("lists nothing, and rejects the calls that need an identity", async () => {
    const { resolver, sendWish } = await startWithoutStorage();
    await sendWish();
    await sendWish({ person: "ana" });
    expect([await resolver.listIntents(), await resolver.preferences(), await resolver.forget()]).toEqual([[], [], []]);
    const people = [];
    for await (const person of resolver.iteratePeople()) people.push(person);
    expect(people).toEqual(["ana"]);
    for (const name of ["exportData", "eraseData", "pollMatches", "listSavedMatches", "listDeferredWishes"]) {
      await expect(resolver[name]()).rejects.toThrow(`options.person is required for ${name}`);
    }
    await expect(sendWish({ requestId: "1" })).rejects.toThrow("options.person");
  });

  it("accepts one answer to a prompt, deduplicates by its id, and replaces a wish by its code", async () => {
    const { holder, resolver, sendWish } = await startWithoutStorage();
    const answer = { url: holder.selected.url, remember: true };
    const { prompt } = await resolver.begin(QUERY, { wish: WISH });
    expect(prompt.canRemember).toBe(false);
    expect(await resolver.finish({ id: prompt.id }, answer)).toMatchObject({ outcome: "chosen" });
    expect(await resolver.finish({ id: prompt.id }, answer)).toMatchObject({ outcome: "refused" });
    const { id, intentCode } = await sendWish({ requestId: prompt.id });
    expect(await sendWish({ requestId: prompt.id })).toMatchObject({ id, repeated: true });
    expect(await resolver.findIntent(prompt.id)).toMatchObject({ id });

    const wish = { statement: "kombi do 8000 €" };
    const next = await resolver.begin(QUERY, { wish, replaces: intentCode });
    const choice = await resolver.finish(next.prompt, answer);
    const sent = await resolver.send(choice.holder, QUERY, wish, { replaces: intentCode, requestId: next.prompt.id });
    expect(sent.replaces).toMatchObject([{ id }]);
  });

  it("applies a confirmation only to the first send with the selected holder object", async () => {
    const { holder, resolver } = await startWithoutStorage();
    const wish = { statement: "byt do 725 500 000" };
    const chooser = async () => ({ url: holder.selected.url, confirm: ["not-phone"] });
    const choice = await resolver.resolve(QUERY, { wish, chooser });
    await expect(resolver.send(holder.selected, QUERY, wish)).rejects.toThrow("phone");
    expect(await resolver.send(choice.holder, QUERY, wish)).toMatchObject({ state: "published" });
    await expect(resolver.send(choice.holder, QUERY, wish)).rejects.toThrow("phone");
  });

  it("refuses every tool except the lookup of holders", async () => {
    const { holder, resolver } = await startWithoutStorage();
    const tools = createTools(resolver);
    const chooser = async () => ({ url: holder.selected.url });
    for (const { name } of tools.definitions.filter(({ name }) => name !== "registry_find_holders")) {
      const { result } = await tools.callTool(name, { ...QUERY, ...WISH }, { chooser });
      expect(result.message).toMatch(/options\.person is required.*home/);
    }
    expect(countPublishCalls(holder)).toBe(0);
    expect((await tools.callTool("registry_find_holders", QUERY)).result.outcome).toBe("found");
  });
});
