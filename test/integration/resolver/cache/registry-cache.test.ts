import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { DAY, HOUR, MINUTE } from "../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import {
  buildEntry,
  buildRegistry,
  getHosts,
  useResolverFixture,
  VEHICLE_QUERY,
} from "../../../support/resolver/registry-fixture.ts";

const PROPERTY_QUERY = { country: "SK", category: "property" };
const fixture = useResolverFixture();

async function setUpRegistry(options = {}) {
  const registry = await fixture.startRegistry([buildEntry("a.example")]);
  const openResolver = () => fixture.createResolver({ registries: [registry.url], ...options });
  return { registry, openResolver, resolver: openResolver() };
}

describe("§7.3 the cache", () => {
  it("downloads the list again if the cached record is from 0.1.0", async () => {
    const directory = "test/fixtures/home/home-0.1.0/cache-fb511c92788e38182ce98b4e9817dd98";
    const store = createMemoryStore();
    const { registry, resolver, openResolver } = await setUpRegistry({ store, home: undefined });
    await resolver.refresh();
    await store.put("cache", registry.url, readFileSync(join(directory, readdirSync(directory)[0]), "utf8"));
    expect(getHosts(await openResolver().find(VEHICLE_QUERY))).toEqual(["a.example"]);
    expect([registry.requests.length, (await store.list("cache")).length]).toEqual([2, 1]);
  });

  it("serves for 24 hours with no traffic, then sends a conditional request", async () => {
    const { registry, resolver } = await setUpRegistry();
    await resolver.find(VEHICLE_QUERY);
    fixture.now += DAY - 1;
    expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["a.example"]);
    expect(registry.requests).toEqual(["200 registry.json"]);
    fixture.now += 1;
    expect((await resolver.find(VEHICLE_QUERY)).registry.fetchedAt).toBe(new Date(fixture.now).toISOString());
    expect(registry.requests).toEqual(["200 registry.json", "304 registry.json"]);
  });

  it("works from memory when the home directory is not writable, and reports the error", async () => {
    const home = join(createTempDirectory(), "file");
    writeFileSync(home, "");
    const { registry, resolver } = await setUpRegistry({ home });
    expect([(await resolver.find(PROPERTY_QUERY)).outcome, (await resolver.find(VEHICLE_QUERY)).outcome]).toEqual([
      "no-match",
      "found",
    ]);
    expect(registry.requests).toHaveLength(1);
    expect((await resolver.find(VEHICLE_QUERY)).registry.notSaved).toContain(home);
  });

  it("uses the cached list after the clock is set back by 5 seconds", async () => {
    const { registry, resolver, openResolver } = await setUpRegistry({ home: createTempDirectory() });
    await resolver.find(VEHICLE_QUERY);
    fixture.now -= 5000;
    for (const currentResolver of [resolver, openResolver()]) {
      expect(getHosts(await currentResolver.find(VEHICLE_QUERY))).toEqual(["a.example"]);
    }
    expect(registry.requests).toHaveLength(1);
  });

  it("counts Age against the 24 hours", async () => {
    const { registry, resolver } = await setUpRegistry();
    registry.headers = { age: String(23 * 3600) };
    expect((await resolver.find(VEHICLE_QUERY)).registry.expiresAt).toBe(new Date(fixture.now + HOUR).toISOString());
    registry.headers = { age: String(24 * 3600) };
    fixture.now += HOUR;
    expect(await resolver.find(VEHICLE_QUERY)).toMatchObject({
      outcome: "unavailable",
      message: expect.stringMatching(/over 24 hours/),
    });
  });

  it.each([
    ["expired", DAY],
    ["fetched in the future", -MINUTE],
  ])(
    "is unavailable, not stale and not a miss, when the cached list is %s and the registry is down",
    async (_, offsetMs) => {
      const { registry, resolver, openResolver } = await setUpRegistry({ home: createTempDirectory() });
      await resolver.find(VEHICLE_QUERY);
      registry.isDown = true;
      fixture.now += offsetMs;
      for (const currentResolver of [resolver, openResolver()]) {
        const message = expect.stringContaining("HTTP 503");
        expect(await currentResolver.find(VEHICLE_QUERY)).toEqual({
          outcome: "unavailable",
          holders: [],
          registry: null,
          message,
        });
      }
      registry.isDown = false;
      expect((await resolver.find(VEHICLE_QUERY)).outcome).toBe("found");
    },
  );

  it("returns the same result from disk in a later process", async () => {
    const { registry, resolver, openResolver } = await setUpRegistry({ home: createTempDirectory() });
    registry.publish([
      buildEntry("a.example", { observed: { checkedAt: "2027-01-04T10:00:00Z" } }),
      buildEntry("b.example"),
      {},
    ]);
    const firstResult = await resolver.find(VEHICLE_QUERY);
    expect(firstResult.registry).toMatchObject({
      url: registry.url,
      attribution: "Test registry",
      skipped: 1,
      signed: false,
    });
    expect(await openResolver().find(VEHICLE_QUERY)).toStrictEqual(firstResult);
    expect(registry.requests).toHaveLength(1);
  });

  it.each(["", '{"version":1,"value":{}}', '{"version":2,"value":[]}', '{"version":3,"value":[]}'])(
    "treats the cache record %j as a miss",
    async (text) => {
      const home = createTempDirectory();
      const { resolver, openResolver } = await setUpRegistry({ home });
      await resolver.find(VEHICLE_QUERY);
      for (const file of readdirSync(home, { recursive: true }))
        if (file.endsWith(".json")) writeFileSync(join(home, file), text);
      expect(getHosts(await openResolver().find(VEHICLE_QUERY))).toEqual(["a.example"]);
    },
  );

  it("refreshes after a miss at most every 10 minutes, also across processes", async () => {
    const { registry, resolver, openResolver } = await setUpRegistry({ home: createTempDirectory() });
    await resolver.find(VEHICLE_QUERY);
    await Promise.all([resolver.find(PROPERTY_QUERY), resolver.find(PROPERTY_QUERY)]);
    registry.publish([buildEntry("flats.example", { categories: ["property"] })]);
    fixture.now += 10 * MINUTE - 1;
    expect([
      (await resolver.find(PROPERTY_QUERY)).outcome,
      (await openResolver().find(PROPERTY_QUERY)).outcome,
    ]).toEqual(["no-match", "no-match"]);
    expect(registry.requests).toEqual(["200 registry.json", "304 registry.json"]);
    fixture.now += 1;
    expect(getHosts(await resolver.find(PROPERTY_QUERY))).toEqual(["flats.example"]);
  });

  it("does not refresh after a miss in a list that it has just fetched", async () => {
    const { registry, resolver } = await setUpRegistry();
    await resolver.find(PROPERTY_QUERY);
    await resolver.find(PROPERTY_QUERY);
    expect(registry.requests).toHaveLength(1);
  });

  it("keeps a fresh list when refresh or the request after a miss fails", async () => {
    const { registry, resolver } = await setUpRegistry();
    await resolver.find(VEHICLE_QUERY);
    registry.files.set("registry.json", "<html>");
    expect((await resolver.find(PROPERTY_QUERY)).outcome).toBe("no-match");
    await expect(resolver.refresh()).rejects.toMatchObject({
      kind: "unavailable",
      message: expect.stringMatching(/HTML/),
    });
    expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["a.example"]);
    expect(await resolver.registries()).toMatchObject([
      { pinned: false, copy: { url: registry.url }, problem: expect.stringMatching(/HTML/) },
    ]);

    registry.publish([buildEntry("b.example")]);
    await resolver.refresh();
    expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["b.example"]);
    expect((await resolver.registries())[0].problem).toBeUndefined();
  });

  it("shares one fetch among callers, and one caller's abort does not affect the others", async () => {
    const { registry, resolver } = await setUpRegistry();
    const abortController = new AbortController();
    registry.onRequest = () => abortController.abort(new Error("aborted"));
    const abortedCall = resolver.find(VEHICLE_QUERY, { signal: abortController.signal });
    const otherCalls = Array.from({ length: 20 }, () => resolver.find(VEHICLE_QUERY));
    await expect(abortedCall).rejects.toThrow("aborted");
    expect((await Promise.all(otherCalls)).map(getHosts)).toEqual(Array(20).fill(["a.example"]));
    expect(registry.requests).toHaveLength(1);
  });

  it("cancels a request in flight when it is closed", async () => {
    const { registry, resolver } = await setUpRegistry();
    registry.onRequest = () => new Promise(() => resolver.close());
    await expect(resolver.find(VEHICLE_QUERY)).rejects.toThrow("closed");
  });

  it("isolates callers from each other's mutations of a result", async () => {
    const { resolver } = await setUpRegistry();
    const { holders } = await resolver.find(VEHICLE_QUERY);
    expect(() => holders[0].countries.push("CZ")).toThrow(TypeError);
    holders.length = 0;
    expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["a.example"]);
  });

  it("never sends the query to the registry", async () => {
    const registry = await fixture.testNetwork.startMockRegistry(() => [buildEntry("a.example")]);
    await fixture.createResolver({ registries: [registry.url] }).find({ country: "SK", category: "urn:secret" });
    expect(registry.requests).toMatchObject([{ method: "GET", path: "/registry.json" }]);
    expect(JSON.stringify(registry.requests)).not.toMatch(/secret|SK/);
  });

  it("uses Last-Modified where there is no ETag, and follows no redirect", async () => {
    const receivedDates = [];
    const lastModified = "Fri, 01 Jan 2021 00:00:00 GMT";
    const origin = await fixture.testNetwork.serveHttp(({ url, headers }, response) => {
      receivedDates.push(headers["if-modified-since"]);
      if (url === "/old.json") return response.writeHead(301, { location: "/registry.json" }).end();
      response.writeHead(receivedDates.at(-1) ? 304 : 200, { "last-modified": lastModified }).end(buildRegistry([]));
    });
    const resolver = fixture.createResolver({ registries: [origin] });
    await resolver.refresh();
    await resolver.refresh();
    expect(receivedDates).toEqual([undefined, lastModified]);
    const redirectResult = await fixture.createResolver({ registries: [`${origin}/old.json`] }).find(VEHICLE_QUERY);
    expect(redirectResult.message).toContain('a redirect to "/registry.json"');
  });
});
