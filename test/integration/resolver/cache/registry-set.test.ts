import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { DAY } from "../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import {
  buildEntry,
  createSigner,
  getHosts,
  useResolverFixture,
  VEHICLE_QUERY,
} from "../../../support/resolver/registry-fixture.ts";

const fixture = useResolverFixture();

async function setUpRegistries(lists, options = {}) {
  const registries = await Promise.all(lists.map((entries) => fixture.startRegistry(entries)));
  const openResolver = () => fixture.createResolver({ registries: registries.map(({ url }) => url), ...options });
  return { registries, openResolver, resolver: openResolver() };
}

describe("several registries", () => {
  const lists = [[buildEntry("first.example")], [buildEntry("second.example")]];

  it("does not request the second while the first responds, even on a miss", async () => {
    const { registries, resolver } = await setUpRegistries(lists);
    expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["first.example"]);
    await resolver.find({ ...VEHICLE_QUERY, country: "CZ" });
    expect(registries[1].requests).toEqual([]);
  });

  it("falls back, and retries the first only when the fallback's list expires", async () => {
    const { registries, resolver, openResolver } = await setUpRegistries(lists, { home: createTempDirectory() });
    registries[0].isDown = true;
    expect((await resolver.find(VEHICLE_QUERY)).registry.url).toBe(registries[1].url);
    registries[0].isDown = false;
    expect(getHosts(await openResolver().find(VEHICLE_QUERY))).toEqual(["second.example"]);
    expect(registries.map(({ requests }) => requests.length)).toEqual([1, 1]);
    fixture.now += DAY;
    expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["first.example"]);
  });

  it("requests a registry that was added before a cached one", async () => {
    const home = createTempDirectory();
    const { registries, resolver } = await setUpRegistries(lists, { home });
    await fixture.createResolver({ registries: [registries[1].url], home }).find(VEHICLE_QUERY);
    expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["first.example"]);
  });

  it("falls back on refresh", async () => {
    const { registries, resolver } = await setUpRegistries(lists);
    await resolver.find(VEHICLE_QUERY);
    registries[0].isDown = true;
    await resolver.refresh();
    expect(getHosts(await resolver.find(VEHICLE_QUERY))).toEqual(["second.example"]);
  });

  it("reports each registry's error when none is available", async () => {
    const { registries, resolver } = await setUpRegistries(lists);
    registries[0].isDown = true;
    registries[1].files.set("registry.json", "{}");
    expect((await resolver.find(VEHICLE_QUERY)).message).toMatch(/HTTP 503.*no list of "entries"/);
  });
});

describe("an unresponsive registry", () => {
  const timeouts = { requestMs: 1500 };

  it("delays the fallback by one request timeout, however many precede it", async () => {
    const { registries, resolver } = await setUpRegistries([[], [], [buildEntry("third.example")]], { timeouts });
    const requestedRegistries = new Set();
    for (const registry of registries) {
      registry.onRequest = () => {
        requestedRegistries.add(registry);
        return registry === registries[2] ? undefined : new Promise(() => {});
      };
    }
    const result = resolver.find(VEHICLE_QUERY);
    await expect.poll(() => requestedRegistries.size, { interval: 10 }).toBe(3);
    expect((await resolver.registries())[0].problem).toBeUndefined();
    expect(getHosts(await result)).toEqual(["third.example"]);
    await expect.poll(async () => (await resolver.registries())[0].problem).toContain("no data for 1.5 seconds");
  });

  it.each([1, 2])("is not awaited while it sends data slowly and the others satisfy a quorum of %i", async (quorum) => {
    const entries = [buildEntry("a.example")];
    const { registries, resolver } = await setUpRegistries([entries, entries, entries], { timeouts, quorum });
    let isSendingSlowly = true;
    registries[0].beforeBody = async (_, response) => {
      while (isSendingSlowly && response.write(" ")) await sleep(50);
    };
    const getRegistryUrl = async () => (await resolver.find(VEHICLE_QUERY)).registry.url;
    expect([await getRegistryUrl(), await getRegistryUrl()]).toEqual([registries[1].url, registries[1].url]);
    expect((await resolver.registries())[0].problem).toBeUndefined();
    isSendingSlowly = false;
    await expect.poll(getRegistryUrl).toBe(registries[0].url);
  });

  it("does not delay a miss until its request times out", async () => {
    const home = createTempDirectory();
    const { registries, resolver } = await setUpRegistries([[buildEntry("a.example")]], { home, timeouts });
    await fixture.createResolver({ registries: [registries[0].url], home }).find(VEHICLE_QUERY);
    registries[0].stopResponding();
    expect((await resolver.find({ ...VEHICLE_QUERY, country: "CZ" })).outcome).toBe("no-match");
    expect((await resolver.registries())[0].problem).toBeUndefined();
  });
});

describe("a quorum", () => {
  it("offers a server only if enough registries list it active with the same URL and operator", async () => {
    const { resolver } = await setUpRegistries(
      [
        [
          buildEntry("agreed.example"),
          buildEntry("moved.example"),
          buildEntry("renamed.example"),
          buildEntry("down.example"),
          buildEntry("invented.example"),
        ],
        [
          buildEntry("moved.example", { url: "https://moved.example/2" }),
          buildEntry("renamed.example", { operator: "Another" }),
          buildEntry("later.example"),
        ],
        [
          buildEntry("agreed.example"),
          buildEntry("later.example"),
          buildEntry("down.example", { observed: { status: "unreachable" } }),
        ],
      ],
      { quorum: 2 },
    );
    const result = await resolver.find(VEHICLE_QUERY);
    expect(getHosts(result)).toEqual(["agreed.example", "later.example"]);
    expect(result.registry.counted).toHaveLength(3);
  });

  it("counts one vote per registry, also for the values that a server declares", async () => {
    const duplicateFields = { operator: "Twice", url: "https://twice.example/mcp" };
    const listWithExtraValues = [
      buildEntry("a.example", { countries: ["SK", "CZ"] }),
      buildEntry("twice.example", duplicateFields),
      buildEntry("www.twice.example", duplicateFields),
    ];
    const { resolver } = await setUpRegistries([listWithExtraValues, [buildEntry("a.example")]], { quorum: 2 });
    expect((await resolver.browse()).holders).toMatchObject([{ host: "a.example", countries: ["SK"] }]);
  });

  it("is unavailable when too few can be read", async () => {
    const { registries, resolver } = await setUpRegistries([[buildEntry("a.example")], [buildEntry("a.example")]], {
      quorum: 2,
    });
    registries[1].isDown = true;
    expect(await resolver.find(VEHICLE_QUERY)).toMatchObject({
      outcome: "unavailable",
      message: expect.stringContaining("quorum of 2"),
    });
  });

  it("counts addresses that are pinned to one key as one registry", async () => {
    const [sharedSigner, otherSigner] = [await createSigner(), await createSigner()];
    const registries = [];
    for (const [signer, hosts] of [
      [sharedSigner, ["a.example", "forged.example"]],
      [sharedSigner, ["a.example", "forged.example"]],
      [otherSigner, ["a.example"]],
    ]) {
      const registry = await fixture.startRegistry();
      await registry.publishSigned(
        signer,
        hosts.map((host) => buildEntry(host)),
      );
      registries.push(`${registry.url}#key=${signer.key}`);
    }
    expect(() => fixture.createResolver({ registries: registries.slice(0, 2), quorum: 2 })).toThrow("the same key");
    expect(getHosts(await fixture.createResolver({ registries, quorum: 2 }).find(VEHICLE_QUERY))).toEqual([
      "a.example",
    ]);
  });

  it("is refused if it can never be met", () => {
    const registries = ["https://r.example", "https://r.example/registry.json"];
    expect(() => fixture.createResolver({ registries, quorum: 2 })).toThrow("needs 2 different registries, not 1");
    expect(() => fixture.createResolver({ registries, quorum: 0 })).toThrow("whole number");
  });
});

describe("§7.1 configured servers", () => {
  const configuredServer = { url: "https://own.example/mcp", countries: ["sk"], categories: ["vehicle"] };

  it("take precedence without a registry request or a prompt, for the queries that they match", async () => {
    const listedEntries = [buildEntry("a.example"), buildEntry("b.example", { countries: ["CZ"] })];
    const { registries, resolver } = await setUpRegistries([listedEntries], { servers: [configuredServer] });
    const result = await resolver.resolve({ ...VEHICLE_QUERY, language: "de" }, { chooser: expect.unreachable });
    expect(result).toMatchObject({ outcome: "chosen", how: "configured", holder: { host: "own.example" } });
    expect(registries[0].requests).toEqual([]);
    expect(getHosts(await resolver.find({ ...VEHICLE_QUERY, country: "CZ" }))).toEqual(["b.example"]);
  });

  it("§7.2 are offered in a prompt when several match", async () => {
    const resolver = fixture.createResolver({
      registries: [],
      servers: [configuredServer, { ...configuredServer, url: "https://too.example/mcp" }],
    });
    const result = await resolver.resolve(VEHICLE_QUERY, { chooser: async () => ({ url: configuredServer.url }) });
    expect(result).toMatchObject({ how: "asked", holder: { url: configuredServer.url } });
    expect((await resolver.find({ ...VEHICLE_QUERY, country: "CZ" })).message).toContain("No registry is set");
  });

  it("are refused at construction if the URL is not allowed", () => {
    expect(() =>
      fixture.createResolver({ registries: [], servers: [{ ...configuredServer, url: "http://own.example" }] }),
    ).toThrow("HTTPS");
  });
});
