import { describe, expect, it, vi } from "vitest";
import { MINUTE } from "../../../../schemas/rules/limits.ts";
import { buildEntry, useResolverFixture, VEHICLE_QUERY } from "../../../support/resolver/registry-fixture.ts";

const fixture = useResolverFixture();
const listOfferedHosts = ({ rows }) => rows.flatMap((row) => row.options.map((option) => option.host)).sort();

describe("§7.2 the person selects the holder", () => {
  it("shows the operator and host, and contacts only the selected holder, after the answer", async () => {
    const { holderA, holderB, resolver } = await fixture.startListedHolders();
    const chooser = async (prompt) => {
      expect(prompt.rows.flatMap((row) => row.options)).toContainEqual(
        expect.objectContaining({ host: "a.example", operator: "Operator of a.example" }),
      );
      expect([holderA.receivedRequests, holderB.receivedRequests]).toEqual([[], []]);
      return { url: holderB.url };
    };
    const result = await resolver.resolve(VEHICLE_QUERY, { chooser });
    expect(result).toMatchObject({ outcome: "chosen", how: "asked", holder: { host: "b.example" } });
    expect(holderA.receivedRequests).toEqual([]);
    expect(holderB.receivedRequests.map(({ path }) => path)).toEqual(["/.well-known/isto-intents.json"]);
  });

  it("also asks about a single match, and contacts nobody after a cancellation", async () => {
    const { holderA, registry, resolver } = await fixture.startListedHolders();
    registry.publish([holderA.buildEntry()]);
    const result = await resolver.resolve(VEHICLE_QUERY, { chooser: async () => undefined });
    expect(result).toMatchObject({ outcome: "cancelled", promptState: "cancelled-by-person" });
    expect(holderA.receivedRequests).toEqual([]);
    await expect(resolver.resolve(VEHICLE_QUERY)).rejects.toThrow("pass a chooser");
  });

  it("shows the wish as it will be sent, and refuses contact data before it asks", async () => {
    const { resolver } = await fixture.startListedHolders();
    const { prompt } = await resolver.begin(VEHICLE_QUERY, { wish: { statement: " kombi\u202e do 9000 € " } });
    expect(prompt).toMatchObject({ purpose: "publish", wish: { statement: "kombi do 9000 €" } });
    const wish = { statement: "kombi, kupec@posta.example" };
    await expect(resolver.begin(VEHICLE_QUERY, { wish })).rejects.toThrow(/e-mail/);
  });

  it("offers only the holders that support the purpose", async () => {
    const { holderA, holderB, registry, resolver } = await fixture.startListedHolders();
    const otherTools = Array.from({ length: 40 }, (_, index) => `tool_${index}`);
    registry.publish([
      holderA.buildEntry({ tools: [...otherTools, "intent_search_offers"] }),
      holderB.buildEntry({ tools: [] }),
      buildEntry("c.example", { profiles: [] }),
    ]);
    const listHosts = async (purpose) => listOfferedHosts((await resolver.begin(VEHICLE_QUERY, { purpose })).prompt);
    expect(await listHosts("choose")).toHaveLength(3);
    expect(await listHosts("publish")).toEqual(["a.example", "b.example"]);
    expect(await listHosts("search")).toEqual(["a.example"]);
    await expect(listHosts("constructor")).rejects.toMatchObject({ kind: "input" });
  });

  it("cancels the prompt when the caller aborts, and ignores a later answer", async () => {
    const { holderA, resolver } = await fixture.startListedHolders();
    const controller = new AbortController();
    const chooser = vi.fn(async () => {
      controller.abort(new Error("aborted"));
      return { url: holderA.url, remember: true };
    });
    const options = { chooser, person: "p", promptId: "id", signal: controller.signal };
    await expect(resolver.resolve(VEHICLE_QUERY, options)).rejects.toThrow("aborted");
    expect(chooser.mock.calls[0][1].signal.aborted).toBe(true);
    expect([holderA.receivedRequests, await resolver.preferences({ person: "p" })]).toEqual([[], []]);
    expect((await resolver.getPromptState("id", { person: "p" })).state).toBe("cancelled-by-agent");
  });

  it("expires a prompt after 15 minutes", async () => {
    const { resolver } = await fixture.startListedHolders();
    await resolver.find(VEHICLE_QUERY);
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const chooser = () => new Promise(() => vi.advanceTimersByTime(15 * MINUTE));
    const result = await resolver.resolve(VEHICLE_QUERY, { chooser }).finally(() => vi.useRealTimers());
    expect(result).toMatchObject({ outcome: "cancelled", promptState: "expired" });
  });
});

describe("confirmations", () => {
  const options = { person: "p" };

  it("asks about an ambiguous number despite a preference, and sends only after not-phone", async () => {
    const { holderA, resolver } = await fixture.startListedHolders();
    const wish = { statement: "dom do 725 500 000 Kč" };
    await resolver.prefer(VEHICLE_QUERY, "a.example", options);
    await expect(resolver.resolve(VEHICLE_QUERY, { ...options, wish })).rejects.toMatchObject({
      code: "contact-phone",
    });

    const { prompt } = await resolver.begin(VEHICLE_QUERY, { ...options, wish });
    expect(prompt.ambiguousNumbers).toEqual([{ field: "statement", start: 7, end: 18, text: "725 500 000" }]);
    const unconfirmedResult = await resolver.finish(prompt, { url: holderA.url, confirm: ["resend"] }, options);
    expect(unconfirmedResult).toMatchObject({ outcome: "refused", promptState: "open" });
    const [holder] = (await resolver.find(VEHICLE_QUERY)).holders;
    await expect(resolver.send(holder, VEHICLE_QUERY, wish, options)).rejects.toMatchObject({ code: "contact-phone" });
    expect(holderA.getToolCalls()).toEqual([]);

    await resolver.finish(prompt, { url: holderA.url, confirm: ["not-phone"] }, options);
    expect((await resolver.send(holder, VEHICLE_QUERY, wish, options)).state).toBe("published");
  });

  it("asks about a resend despite a preference, and sends again only after resend", async () => {
    const { holderA, resolver } = await fixture.startListedHolders();
    const wish = { statement: "kombi" };
    await resolver.prefer(VEHICLE_QUERY, "a.example", options);
    const selectAndSend = async (chooser) => {
      const { holder } = await resolver.choose(VEHICLE_QUERY, { ...options, wish, chooser });
      return (await resolver.send(holder, VEHICLE_QUERY, wish, options)).state;
    };
    holderA.intercept = ({ message }, response, runDefaultHandler) =>
      message?.method === "tools/call" ? response.destroy() : runDefaultHandler();
    expect(await selectAndSend(expect.unreachable)).toBe("unknown");
    holderA.intercept = undefined;

    expect((await resolver.choose(VEHICLE_QUERY, { ...options, wish })).outcome).toBe("refused");
    expect(await selectAndSend(async ({ resendUrls: [url] }) => ({ url }))).toBe("unknown");
    expect(holderA.getToolCalls()).toHaveLength(1);
    expect(await selectAndSend(async ({ resendUrls: [url] }) => ({ url, confirm: ["resend"] }))).toBe("published");
  });
});
