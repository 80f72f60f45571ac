import { readFileSync, writeFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { describe, expect, it } from "vitest";
import { HOUR } from "../../../../schemas/rules/limits.ts";
import {
  AMBIGUOUS_WISH_ARGUMENTS,
  dropPublishRequests,
  startProxyFixture,
  stubToolResult,
  WISH_ARGUMENTS,
} from "../../../support/resolver/proxy/proxy-fixture.ts";

/** Opens tools with a chooser that always selects the holder Alfa. */
async function openToolsWithChooser(resolverOptions = {}) {
  const fixture = await startProxyFixture();
  const tools = fixture.openTools({}, resolverOptions);
  const prompts = [];
  const chooser = async (prompt) => {
    prompts.push(prompt);
    return { url: fixture.alfaHolder.url };
  };
  const callTool = async (name, args) => (await tools.callTool(name, args, { chooser })).result;
  return {
    ...fixture,
    tools,
    prompts,
    callTool,
    publishWish: (args) => callTool("intent_publish_intent", { ...WISH_ARGUMENTS, ...args }),
  };
}

const buildTextResult = (text, isError = false) => ({ content: [{ type: "text", text }], isError });

describe("a publish result", () => {
  it("has the code and the consent link, and marks a repeat", async () => {
    const { publishWish, alfaHolder } = await openToolsWithChooser();
    const firstResult = await publishWish();
    const { intentCode, consentUrl } = firstResult;
    expect(firstResult).toMatchObject({ outcome: "published", repeated: false, status: "awaiting_consent" });
    expect(firstResult.deliveries).toEqual([{ host: alfaHolder.host, outcome: "published", intentCode, consentUrl }]);
    expect(await publishWish()).toMatchObject({
      intentCode,
      repeated: true,
      message: expect.stringContaining("not sent again"),
    });
    expect([...alfaHolder.intents.keys()]).toEqual([intentCode]);
  });

  it("is stale if the holder cannot confirm an old status", async () => {
    let offsetMs = 0;
    const { publishWish, alfaHolder } = await openToolsWithChooser({ clock: () => Date.now() + offsetMs });
    const { intentCode } = await publishWish();
    offsetMs = 2 * HOUR;
    stubToolResult(alfaHolder, "intent_get_intent", buildTextResult("busy", true));
    const result = await publishWish();
    expect(result).toMatchObject({
      intentCode,
      repeated: true,
      stale: true,
      next: expect.stringContaining("out of date"),
    });
    expect(result.message).not.toContain("has this wish");
  });

  it("keeps a holder's error text out of message, and allows a retry", async () => {
    const { publishWish, alfaHolder } = await openToolsWithChooser();
    stubToolResult(alfaHolder, "intent_publish_intent", buildTextResult("busy", true));
    const result = await publishWish();
    expect(result).toMatchObject({ outcome: "refused", code: "holder-refused", fromHolder: { text: "busy" } });
    expect(result.message).toMatch(/received the wish and did not accept it/);
    expect(result.message).not.toContain("busy");
    alfaHolder.intercept = undefined;
    expect(await publishWish()).toMatchObject({ outcome: "published", repeated: false });
  });

  it("says that an unreachable holder does not have the wish", async () => {
    const { publishWish, alfaHolder, testNetwork } = await openToolsWithChooser();
    testNetwork.removeSite(alfaHolder.host);
    expect(await publishWish()).toMatchObject({
      outcome: "unavailable",
      message: expect.stringContaining("does not have the wish"),
    });
  });

  it("is unknown after a dropped connection, also if the resend prompt cannot be shown", async () => {
    const { publishWish, alfaHolder, tools } = await openToolsWithChooser();
    dropPublishRequests(alfaHolder);
    expect(await publishWish()).toMatchObject({ outcome: "unknown", repeated: false });
    const { prompt } = await tools.callTool("intent_publish_intent", WISH_ARGUMENTS);
    expect((await tools.abandonPrompt(prompt)).result).toMatchObject({ outcome: "unknown", repeated: true });
    expect(alfaHolder.getToolCalls()).toHaveLength(1);
  });
});

it.each(["intent_get_intent", "intent_list_matches", "intent_withdraw_intent"])(
  "%s reports an error and the last known status if the holder answers with plain text or an error object",
  async (name) => {
    const { publishWish, callTool, alfaHolder } = await openToolsWithChooser();
    const { intentCode } = await publishWish();
    for (const text of ["All is well.", '{"error":"down"}']) {
      stubToolResult(alfaHolder, name, buildTextResult(text));
      const { outcome, lastKnownStatus, status, matches } = await callTool(name, { intentCode });
      expect([outcome, lastKnownStatus, status, matches]).toEqual([
        expect.stringMatching(/refused|unavailable/),
        "awaiting_consent",
        undefined,
        undefined,
      ]);
    }
  },
);

it("reconnects to a holder that has lost its sessions", async () => {
  const { publishWish, callTool, alfaHolder } = await openToolsWithChooser();
  const { intentCode } = await publishWish();
  await callTool("intent_get_intent", { intentCode });
  alfaHolder.restart();
  expect(await callTool("intent_get_intent", { intentCode })).toMatchObject({ outcome: "answered", found: true });
});

it("intent_list_intents names a corrupt record and lists the others", async () => {
  const { publishWish, callTool, home } = await openToolsWithChooser();
  await publishWish({ statement: "Fabia" });
  const { intentCode } = await publishWish();
  const path = globSync("**", { cwd: home, absolute: true }).find((file) =>
    readFileSync(file, "utf8").includes("Fabia"),
  );
  writeFileSync(path, "{");
  expect(await callTool("intent_list_intents")).toMatchObject({
    intents: [{ intentCode }],
    invalidRecords: [expect.stringContaining(path)],
  });
});

it("a search offers only the holders that list the tool", async () => {
  const { callTool, prompts, alfaHolder, betaHolder } = await openToolsWithChooser();
  const entryWithoutSearch = betaHolder.buildEntry({ tools: ["intent_publish_intent"] });
  betaHolder.buildEntry = () => entryWithoutSearch;
  const result = await callTool("intent_search_offers", { ...WISH_ARGUMENTS, limit: "1" });
  expect(result).toMatchObject({
    message: expect.stringContaining("written by www.alfa.example"),
    fromHolder: { offers: [{}] },
  });
  expect(prompts[0].rows).toHaveLength(1);
  expect(alfaHolder.getToolCalls()).toEqual([
    { name: "intent_search_offers", arguments: { statement: WISH_ARGUMENTS.statement, limit: 1 } },
  ]);
});

describe("arguments", () => {
  it("are read as models type them", async () => {
    const { publishWish, callTool, alfaHolder } = await openToolsWithChooser();
    await publishWish({
      country: "Slovensko",
      language: "Slovak",
      hiddenLimit: "9000",
      currency: "eur",
      buyBy: "2099-03-31T00:00:00Z",
      niceToHave: ["ťažné", "LED"],
    });
    const statement = "byt 2+kk Brno 602 00, 55 m2, do 6 500 000 Kč";
    const { intentCode } = await publishWish({
      statement,
      country: "SVK",
      buyBy: null,
      niceToHave: "",
      hiddenLimit: "null",
      requestId: "null",
      askAgain: "",
    });
    expect(alfaHolder.getToolCalls().map((toolCall) => toolCall.arguments)).toEqual([
      expect.objectContaining({ hiddenLimitEur: 9000, buyBy: "2099-03-31", niceToHave: "ťažné, LED" }),
      { statement },
    ]);
    expect(await callTool("intent_list_matches", { intentCode, since: "null", cursor: null })).toMatchObject({
      outcome: "answered",
    });
    expect(
      (await callTool("registry_find_holders", { country: "Slovakia", category: "vehicle", language: "null" })).holders,
    ).toHaveLength(2);
  });

  it("with contact data are refused before any prompt or request", async () => {
    const { callTool, publishWish, prompts, registry, getHolderRequests } = await openToolsWithChooser();
    for (const name of ["intent_publish_intent", "intent_search_offers"]) {
      expect(
        await callTool(name, { ...WISH_ARGUMENTS, statement: "kombi do 9000 €, volajte 0900 123 456" }),
      ).toMatchObject({
        code: "contact-phone",
      });
      expect(await callTool(name, { ...WISH_ARGUMENTS, statement: "pište na kupec@posta.example" })).toMatchObject({
        code: "contact-email",
      });
    }
    expect(await publishWish({ niceToHave: "0900 123 456" })).toMatchObject({
      outcome: "refused",
      code: "contact-phone",
    });
    expect([prompts, getHolderRequests(), registry.requests]).toEqual([[], [], []]);
  });

  it("with an ambiguous number are refused if no prompt can be shown", async () => {
    const { tools } = await openToolsWithChooser();
    const { prompt } = await tools.callTool("intent_publish_intent", AMBIGUOUS_WISH_ARGUMENTS);
    const { result } = await tools.abandonPrompt(prompt);
    expect(result).toMatchObject({
      outcome: "refused",
      code: "contact-phone",
      message: expect.stringContaining("725 500 000"),
    });
  });

  it("that are invalid get an error with the cause and a next step", async () => {
    const { callTool, publishWish, prompts } = await openToolsWithChooser();
    const { intentCode } = await publishWish();
    const cases = [
      ["intent_publish_intent", { country: "SK" }, /category is missing; statement is missing/],
      ["intent_publish_intent", { ...WISH_ARGUMENTS, hiddenLimit: "much", currency: "EUR" }, /hiddenLimit/],
      ["intent_publish_intent", { ...WISH_ARGUMENTS, buyBy: "2020-01-31" }, /buyBy/],
      ["intent_publish_intent", { ...WISH_ARGUMENTS, country: "UK" }, /GB/],
      ["intent_publish_intent", { ...WISH_ARGUMENTS, category: "boat" }, /vehicle/],
      ["intent_publish_intent", { requestId: "unknown" }, /requestId/],
      ...["holder", "host", "url"].map((name) => [
        "intent_publish_intent",
        { ...WISH_ARGUMENTS, [name]: "beta.example" },
        /no argument/,
      ]),
      ["intent_get_intent", { intentCode: "unknown" }, /intentCode/],
      ["intent_list_matches", { intentCode, since: "0905123456" }, /ISO 8601/],
      ["registry_find_holders", { country: "SK", category: "vehicle", language: "cz" }, /cs/],
    ];
    for (const [name, args, expectedMessage] of cases) {
      expect(await callTool(name, args)).toMatchObject({
        message: expect.stringMatching(expectedMessage),
        next: expect.any(String),
      });
    }
    expect(prompts).toHaveLength(1);
  });
});
