import { describe, expect, it } from "vitest";
import { createTempDirectory } from "../../../support/cli.ts";
import { buildEntry, useResolverFixture, VEHICLE_QUERY } from "../../../support/resolver/registry-fixture.ts";

const fixture = useResolverFixture();
const createChooser =
  ({ url }, { remember = false } = {}) =>
  async () => ({ url, remember });
const setUpListedHolders = () => fixture.startListedHolders({ home: createTempDirectory() });

describe("§7.2 a preference", () => {
  it("is saved only by 'always', is used without a prompt, and is deleted by forget", async () => {
    const { holderA, holderB, resolver, openResolver } = await setUpListedHolders();
    await resolver.resolve(VEHICLE_QUERY, { chooser: createChooser(holderA) });
    expect(await resolver.preferences()).toEqual([]);
    await resolver.resolve(VEHICLE_QUERY, { chooser: createChooser(holderB, { remember: true }) });
    const result = await openResolver().begin({ country: "sk", category: "Vehicle" });
    expect(result).toMatchObject({ how: "remembered", holder: { url: holderB.url } });
    expect((await resolver.begin(VEHICLE_QUERY, { askAgain: true })).outcome).toBe("ask");
    expect(await resolver.forget({ country: "CZ" })).toEqual([]);
    expect(await resolver.forget({ country: "sk", category: "VEHICLE" })).toMatchObject([{ host: "b.example" }]);
    expect((await openResolver().begin(VEHICLE_QUERY)).outcome).toBe("ask");
  });

  it("is saved per person, and not at all without a person or a home directory", async () => {
    const { holderA, resolver } = await fixture.startListedHolders();
    const chooser = createChooser(holderA, { remember: true });
    await resolver.resolve(VEHICLE_QUERY, { chooser, person: "one" });
    await resolver.resolve(VEHICLE_QUERY, { chooser });
    await resolver.forget({}, { person: "two" });
    expect((await resolver.begin(VEHICLE_QUERY, { person: "one" })).how).toBe("remembered");
    expect((await resolver.begin(VEHICLE_QUERY, { person: "two" })).prompt.canRemember).toBe(true);
    expect((await resolver.begin(VEHICLE_QUERY)).prompt.canRemember).toBe(false);
    await expect(resolver.prefer(VEHICLE_QUERY, "a.example")).rejects.toThrow("needs a person");
    await expect(resolver.begin(VEHICLE_QUERY, { person: "" })).rejects.toThrow("non-empty");
  });

  it.each([
    ["is no longer active", "asked", { observed: { status: "unreachable" } }],
    ["has a new operator", "asked", { operator: "New owner" }],
    ["has a new origin", "asked", { url: "https://mcp.a.example/mcp" }],
    ["has only a new path", "remembered", { url: "https://a.example/v2/mcp" }],
  ])("whose holder %s results in %s", async (_, expectedSelectionMethod, change) => {
    const { holderB, registry, resolver } = await setUpListedHolders();
    await resolver.prefer(VEHICLE_QUERY, "HTTPS://A.example/");
    registry.publish([buildEntry("a.example", change), holderB.buildEntry()]);
    await resolver.refresh();
    expect((await resolver.choose(VEHICLE_QUERY, { chooser: createChooser(holderB) })).how).toBe(
      expectedSelectionMethod,
    );
  });

  it("is not used after its holder failed verification", async () => {
    const { holderA, resolver } = await setUpListedHolders();
    await resolver.prefer(VEHICLE_QUERY, "a.example");
    holderA.withdraw();
    expect((await resolver.begin(VEHICLE_QUERY)).outcome).toBe("refused");
    expect((await resolver.begin(VEHICLE_QUERY)).outcome).toBe("ask");
  });

  it("is suspended in every process after its holder refuses a wish, until that holder is selected again", async () => {
    const { holderA, holderB, resolver, openResolver } = await setUpListedHolders();
    const { holder } = await resolver.choose(VEHICLE_QUERY, { chooser: createChooser(holderA, { remember: true }) });
    holderA.intercept = ({ message }, response, runDefaultHandler) => {
      if (message?.method !== "tools/call") return runDefaultHandler();
      const result = { isError: true, content: [{ type: "text", text: "Only trucks." }] };
      response.writeHead(200, { "content-type": "application/json" });
      return response.end(JSON.stringify({ jsonrpc: "2.0", id: message.id, result }));
    };
    expect((await resolver.send(holder, VEHICLE_QUERY, { statement: "kombi" })).state).toBe("failed");
    expect(await resolver.preferences()).toMatchObject([{ host: "a.example", suspendedAt: expect.any(String) }]);

    const selectionMethods = [];
    for (const selected of [holderB, holderA, holderB]) {
      selectionMethods.push((await openResolver().choose(VEHICLE_QUERY, { chooser: createChooser(selected) })).how);
    }
    expect(selectionMethods).toEqual(["asked", "asked", "remembered"]);
  });

  it("can name only a matching holder", async () => {
    const { resolver } = await setUpListedHolders();
    const expectedMessage = /not an active holder.*a\.example, b\.example/;
    await expect(resolver.prefer(VEHICLE_QUERY, "c.example")).rejects.toThrow(expectedMessage);
    expect(await resolver.preferences()).toEqual([]);
  });
});
