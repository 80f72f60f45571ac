import { describe, expect, it } from "vitest";
import { z } from "zod";
import { createTempDirectory } from "../../../support/cli.ts";
import { QUERY, stubToolResult, useSenderFixture, WISH } from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

describe("arguments follow the holder's current schema", () => {
  const buyBy = `${new Date().getFullYear() + 1}-06-30`;
  const fullWish = { ...WISH, language: "sk", buyBy, niceToHave: "ťažné", hiddenLimit: 8500, currency: "eur" };
  const defaultArguments = { ...WISH, buyBy, niceToHave: "ťažné", hiddenLimitEur: 8500 };

  it.each([
    ["the default schema", {}, {}],
    ["lang", { lang: z.enum(["cs", "sk-SK"]).optional() }, { lang: "sk-SK" }],
    ["lang without this language", { lang: z.enum(["en"]).optional() }, {}],
    ["niceToHave as an array or null", { niceToHave: z.array(z.string()).nullish() }, { niceToHave: ["ťažné"] }],
    ["a required category", { category: z.enum(["VEHICLE", "PROPERTY"]) }, { category: "VEHICLE" }],
  ])("maps the wish to %s", async (_, fields, differences) => {
    const holder = addHolder({ fields });
    expect(await openResolver().send(holder.selected, QUERY, fullWish)).toMatchObject({ state: "published" });
    expect(holder.getToolCalls()[0].arguments).toEqual({ ...defaultArguments, ...differences });
  });

  it.each([
    ["an amount in another currency", { currency: "CZK" }, "currency-not-taken", /limit in CZK/],
    ["an amount that would be rounded", { fields: { hiddenLimitEur: z.int() } }, "wish-not-taken", /whole number/],
    ["text that would be truncated", { fields: { statement: z.string().max(5) } }, "wish-not-taken", /at most 5/],
    ["an unknown required field", { fields: { colour: z.string() } }, "wish-not-taken", /colour/],
    ["a contact field (§5.3)", { fields: { Email: z.string().optional() } }, "holder-changed", /contact data/],
  ])("fails without a tool call for %s", async (_, options, code, reason) => {
    const holder = addHolder(options);
    const sent = await openResolver().send(holder.selected, QUERY, { ...fullWish, hiddenLimit: 8500.5 });
    expect(sent).toMatchObject({ state: "failed", sent: false, code, reason: expect.stringMatching(reason) });
    expect(holder.getToolCalls()).toEqual([]);
  });
});

describe("holder verification", () => {
  it.each([
    ["has withdrawn", (holder) => holder.withdraw()],
    ["has another operator", (holder) => Object.assign(holder.descriptor.operator, { name: "Other" })],
    ["does not declare consent-link", (holder) => Object.assign(holder.selected, { profiles: [] })],
    ["asks for a phone number", (holder) => Object.assign(holder.profile, { fields: { phone: z.string() } })],
  ])("sends no wish or search to a holder that %s", async (_, changeHolder) => {
    const [resolver, holder] = [openResolver(), addHolder()];
    changeHolder(holder);
    const code = "holder-changed";
    expect(await resolver.send(holder.selected, QUERY, WISH)).toMatchObject({ state: "failed", code });
    await expect(resolver.search(holder.selected, QUERY, WISH)).rejects.toMatchObject({ code });
    expect(holder.getToolCalls()).toEqual([]);
  });

  it.each([
    ["asks for contact data", (holder) => Object.assign(holder.profile, { fields: { phone: z.string() } })],
    ["requires an unknown field", (holder) => Object.assign(holder.profile, { fields: { colour: z.string() } })],
    ["refuses the wish", (holder) => stubToolResult(holder, { isError: true })],
  ])("asks the person again after the remembered holder %s", async (_, changeHolder) => {
    const holder = addHolder();
    const registry = await fixture.testNetwork.startMockRegistry(() => [holder.buildEntry()]);
    const resolver = openResolver({ registries: [registry.url], home: createTempDirectory() });
    await resolver.prefer(QUERY, holder.host);
    changeHolder(holder);
    expect(await resolver.begin(QUERY)).toMatchObject({ how: "remembered" });
    expect(await resolver.send(holder.selected, QUERY, WISH)).toMatchObject({ state: "failed" });
    expect(await resolver.begin(QUERY)).toMatchObject({ outcome: "ask" });
  });
});
