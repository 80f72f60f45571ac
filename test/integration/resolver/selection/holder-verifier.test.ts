import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { DAY, MINUTE } from "../../../../schemas/rules/limits.ts";
import { createSigner, useResolverFixture, VEHICLE_QUERY } from "../../../support/resolver/registry-fixture.ts";

const fixture = useResolverFixture();
const WISH = { statement: "kombi do 9000 €" };

describe("verification against the descriptor", () => {
  const changeServer = (fields) => (holder) => Object.assign(holder.descriptor.servers[0], fields);
  const respondWithHtml = (status) => (holder) => {
    holder.intercept = (_, response) => response.writeHead(status, { "content-type": "text/html" }).end("<html>");
  };

  async function resolveAfterChange(applyChange) {
    const { holderA, resolver } = await fixture.startListedHolders();
    applyChange(holderA);
    const chooser = async () => ({ url: holderA.url, remember: true });
    const result = await resolver.resolve({ ...VEHICLE_QUERY, language: "sk" }, { chooser, person: "p" });
    return { ...result, preferenceCount: (await resolver.preferences({ person: "p" })).length };
  }

  it.each([
    ["withdrew", (holder) => holder.withdraw(), /withdrawn/],
    ["responds with 410", respondWithHtml(410), /withdrawn/],
    ["no longer asks to be listed", (holder) => delete holder.descriptor.registry, /listed|request a listing/],
    ["has a new operator", (holder) => Object.assign(holder.descriptor.operator, { name: "New" }), /now "New"/],
    ["moved the server", changeServer({ url: "https://a.example/v2" }), /no longer declares the server/],
    ["changed the binding", changeServer({ binding: "rest" }), /no longer declares the server/],
    ["deprecated the server", changeServer({ deprecated: true }), /deprecated/],
    ["removed the country", changeServer({ countries: ["CZ"] }), /this country/],
    ["removed the category", changeServer({ categories: ["property"] }), /this category/],
    ["removed the language", changeServer({ languages: ["en"] }), /this language/],
    ["removed the profile", changeServer({ profiles: [] }), /consent-link/],
    ["serves HTML as its descriptor", respondWithHtml(200), /could not be confirmed/],
  ])("refuses a holder that %s, and saves no preference", async (_, applyChange, reason) => {
    expect(await resolveAfterChange(applyChange)).toEqual({
      outcome: "refused",
      message: expect.stringMatching(reason),
      promptState: "answered",
      preferenceCount: 0,
    });
  });

  it("is unavailable if the holder is unreachable", async () => {
    const result = await resolveAfterChange(() => fixture.testNetwork.removeSite("a.example"));
    expect(result).toMatchObject({ outcome: "unavailable", preferenceCount: 0 });
  });

  it("accepts a change that does not affect the query", async () => {
    const result = await resolveAfterChange(changeServer({ countries: ["cz", "sk"], languages: ["sk-SK"] }));
    expect(result).toMatchObject({ outcome: "chosen", preferenceCount: 1 });
  });
});

describe("revalidation of the list", () => {
  async function setUpListedHolder(resolverOptions = {}) {
    const context = await fixture.startListedHolders(resolverOptions);
    const [holder] = (await context.resolver.find(VEHICLE_QUERY)).holders;
    return { ...context, holder };
  }

  it.each(["send", "search"])("stops %s to a holder that the registry removed over a minute ago", async (method) => {
    const { holderA, holderB, holder, registry, resolver } = await setUpListedHolder();
    registry.publish([holderB.buildEntry()]);
    fixture.now += MINUTE;
    // send resolves to a failed record, and search rejects.
    expect(await resolver[method](holder, VEHICLE_QUERY, WISH).catch((error) => error)).toMatchObject({
      code: "holder-changed",
    });
    expect(holderA.getToolCalls()).toEqual([]);
  });

  it("sends one conditional request per minute, also across processes, and does not rewrite the list", async () => {
    const store = createMemoryStore();
    const { registry, resolver, openResolver } = await setUpListedHolder({ store });
    await resolver.prefer(VEHICLE_QUERY, "a.example", { person: "p" });
    const cacheRecords = await store.list("cache");
    for (const offsetMs of [MINUTE - 1, 1, MINUTE - 1]) {
      fixture.now += offsetMs;
      expect((await openResolver().begin(VEHICLE_QUERY, { person: "p" })).how).toBe("remembered");
    }
    expect(registry.requests).toEqual(["200 registry.json", "304 registry.json"]);
    expect(await store.list("cache")).toEqual(cacheRecords);
  });

  it("uses the cached list if the registry fails", async () => {
    const { holder, registry, resolver } = await setUpListedHolder();
    registry.isDown = true;
    fixture.now += MINUTE;
    expect((await resolver.send(holder, VEHICLE_QUERY, WISH)).state).toBe("published");
  });

  it("uses the cached list before the request to an unresponsive registry times out", async () => {
    const { holder, registry, resolver } = await setUpListedHolder({ timeouts: { requestMs: 10_000 } });
    registry.stopResponding();
    fixture.now += MINUTE;
    expect((await resolver.send(holder, VEHICLE_QUERY, WISH)).state).toBe("published");
    expect((await resolver.registries())[0].problem).toBeUndefined();
  });

  it.each(["unsigned", "signed"])("waits for a changed list (%s) that outlasts the response timeout", async (kind) => {
    const { holderA, holderB, registry } = await fixture.startListedHolders();
    const signer = await createSigner();
    await registry.publishSigned(signer, [holderA.buildEntry()]);
    const registries = [registry.url + (kind === "signed" ? `#key=${signer.key}` : "")];
    // The response timeout is a fifth of requestMs.
    const resolver = fixture.createResolver({ registries, timeouts: { requestMs: 7500 } });
    const [holder] = (await resolver.find(VEHICLE_QUERY)).holders;
    fixture.now += MINUTE;
    await registry.publishSigned(signer, [holderB.buildEntry()]);
    registry.beforeBody = (path) => path.endsWith(".json") && sleep(2000);
    expect(await resolver.send(holder, VEHICLE_QUERY, WISH)).toMatchObject({ state: "failed", code: "holder-changed" });
    expect(holderA.getToolCalls()).toEqual([]);
  });

  it("sends nothing if the list has expired and the registry fails", async () => {
    const { holderA, holder, registry, resolver } = await setUpListedHolder();
    registry.isDown = true;
    fixture.now += DAY;
    expect(await resolver.send(holder, VEHICLE_QUERY, WISH)).toMatchObject({
      state: "failed",
      code: "holder-unreachable",
    });
    expect(holderA.getToolCalls()).toEqual([]);
  });

  it.each([
    ["unsigned", ["HEAD 200 registry.json"]],
    ["signed", ["200 registry.jws"]],
  ])("does not download a list (%s) in which only checkedAt changed", async (kind, expectedRequests) => {
    const { holderA, holderB, registry } = await fixture.startListedHolders();
    const signer = await createSigner();
    const publishList = (holders, changeSequence) => {
      registry.headers = { "isto-change-sequence": String(changeSequence) };
      const entries = holders.map((holder) => holder.buildEntry({ checkedAt: new Date(fixture.now).toISOString() }));
      return registry.publishSigned(signer, entries, { changeSequence });
    };
    await publishList([holderA, holderB], 1);
    const resolver = fixture.createResolver({
      registries: [registry.url + (kind === "signed" ? `#key=${signer.key}` : "")],
    });
    await resolver.prefer(VEHICLE_QUERY, "a.example", { person: "p" });
    const [{ copy }] = await resolver.registries();

    fixture.now += MINUTE;
    await publishList([holderA, holderB], 1);
    registry.requests.length = 0;
    expect((await resolver.begin(VEHICLE_QUERY, { person: "p" })).how).toBe("remembered");
    expect(registry.requests).toEqual(expectedRequests);
    // §7.3: the skipped download does not extend the lifetime of the old check times.
    expect((await resolver.registries())[0].copy).toEqual(copy);

    fixture.now += MINUTE;
    await publishList([holderB], 2);
    expect((await resolver.begin(VEHICLE_QUERY, { person: "p" })).outcome).toBe("refused");
    expect((await resolver.begin(VEHICLE_QUERY, { person: "p" })).outcome).toBe("ask");
  });
});
