import { describe, expect, it } from "vitest";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { interceptStore, QUERY, useSenderFixture, WISH } from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

describe("person", () => {
  const listCalls = (resolver, holder, options) => [
    () => resolver.send(holder.selected, QUERY, WISH, options),
    () => resolver.search(holder.selected, QUERY, WISH, options),
    () => resolver.withdraw("code", options),
    () => resolver.listIntents(options),
    () => resolver.pollMatches(options),
    () => resolver.exportData(options),
    () => resolver.eraseData(options),
    () => resolver.begin(QUERY, options),
    () => resolver.preferences(options),
    () => resolver.forget({}, options),
  ];

  it.each([undefined, null, "", " ", 42])("is rejected if it is %j, with any storage", async (person) => {
    const holder = addHolder();
    for (const options of [{ home: undefined }, { home: createTempDirectory() }, { store: createMemoryStore() }]) {
      for (const call of listCalls(openResolver(options), holder, { person })) {
        await expect(call()).rejects.toThrow("options.person must be a non-empty string");
      }
    }
    expect(holder.receivedRequests).toEqual([]);
  });

  it("is required with a custom store, except by calls that use no personal record", async () => {
    const holder = addHolder();
    const registry = await fixture.testNetwork.startMockRegistry(() => [holder.buildEntry()]);
    const resolver = openResolver({ store: createMemoryStore(), registries: [registry.url] });
    for (const call of listCalls(resolver, holder)) await expect(call()).rejects.toThrow("options.person is required");
    expect(await resolver.find(QUERY, { person: undefined })).toMatchObject({ outcome: "found" });
    expect(await resolver.browse()).toMatchObject({ outcome: "found" });
    expect(await resolver.refresh()).toMatchObject({ url: registry.url });
    expect(await resolver.registries()).toHaveLength(1);
  });

  it("separates wishes, which can be withdrawn after the holder is delisted", async () => {
    const [resolver, holder] = [openResolver(), addHolder()];
    const [ownerScope, otherScope] = [{ person: "1" }, { person: "2" }];
    const { intentCode } = await resolver.send(holder.selected, QUERY, WISH, ownerScope);
    expect([await resolver.listIntents(otherScope), await resolver.listIntents()]).toEqual([[], []]);
    await expect(resolver.withdraw(intentCode, otherScope)).rejects.toMatchObject({ code: "unknown-code" });
    expect(await resolver.send(holder.selected, QUERY, WISH, otherScope)).toMatchObject({ repeated: false });
    holder.withdraw();
    expect(await resolver.withdraw(intentCode, ownerScope)).toMatchObject({ status: "withdrawn" });
  });
});

describe("a custom store", () => {
  function sendTwice(mapResults) {
    const store = interceptStore(createMemoryStore(), async ({ method, run }) =>
      method in mapResults ? mapResults[method](await run()) : run(),
    );
    const [resolver, holder] = [openResolver({ store }), addHolder()];
    const sendWish = () => resolver.send(holder.selected, QUERY, WISH, { person: "1" });
    return { holder, result: sendWish().then(sendWish) };
  }

  it.each([
    ["get returns null for a missing record", { get: (text) => text ?? null }],
    ["create returns a row count", { create: Number }],
    ["create reports a conflict with its own insert", { create: () => false }],
  ])("works if %s", async (_, mapResults) => {
    const { holder, result } = sendTwice(mapResults);
    expect(await result).toMatchObject({ intentCode: [...holder.intents.keys()][0], repeated: true });
    expect(holder.getToolCalls()).toHaveLength(1);
  });

  it.each([
    ["create returns nothing", { create: () => undefined }, "store.create must resolve to true"],
    ["get returns parsed JSON", { get: (text) => text && JSON.parse(text) }, "store.get must resolve to a string"],
    ["get never finds a record", { get: () => undefined }, "store.get"],
    ["list returns a result object", { list: (rows) => ({ rows }) }, "store.list must resolve to an array"],
  ])("is named in the error, and nothing is sent, if %s", async (_, mapResults, message) => {
    const { holder, result } = sendTwice(mapResults);
    await expect(result).rejects.toThrow(message);
    expect(holder.getToolCalls()).toEqual([]);
  });

  it("is rejected if it lacks a function", () => {
    const store = { ...createMemoryStore(), create: undefined };
    expect(() => openResolver({ store })).toThrow("store.create must be a function");
  });
});
