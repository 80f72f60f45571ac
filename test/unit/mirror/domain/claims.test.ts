import { describe, expect, it } from "vitest";
import { compareClaim, toClaim } from "../../../../mirror/domain/claims.ts";
import { limits } from "../../../../schemas/rules/limits.ts";
import { buildCheck, buildServerCheck, recordCheck, START_TIME } from "../../../support/mirror/check-fixtures.ts";

const buildEntry = (options) => recordCheck(undefined, buildCheck(options), START_TIME).entry;
const compareEntries = (upstream, local) => compareClaim(toClaim(buildEntry(upstream)), buildEntry(local));
const buildCategories = (count) =>
  Array.from({ length: count }, (_, index) => `https://schema.example/categories/${index}`);

describe("compareClaim", () => {
  it("reports the one forged item of a long list", () => {
    const categories = buildCategories(12);
    expect(compareEntries({ categories: categories.with(11, "urn:forged") }, { categories })).toEqual([
      {
        field: "servers[https://cars.example/mcp].categories",
        upstream: ["urn:forged"],
        observed: [categories[11]],
        differingItemsOnly: true,
      },
    ]);
  });

  it("reports all of 15 differing fields", () => {
    const buildServers = (fields) =>
      [1, 2, 3, 4, 5].map((index) => buildServerCheck({ url: `https://cars.example/${index}`, ...fields }));
    const forgedServers = buildServers({ countries: ["AT"], categories: ["property"], languages: ["de"] });
    expect(compareEntries({ servers: forgedServers }, { servers: buildServers() })).toHaveLength(15);
  });

  it("limits a list that no descriptor could contain, and counts the omitted items", () => {
    const entry = buildEntry({ categories: buildCategories(5000) });
    const claim = toClaim({ ...entry, servers: Array(10_000).fill(entry.servers[0]) });
    const differences = compareClaim(claim, buildEntry());
    expect(differences).toHaveLength(1);
    expect(JSON.stringify(differences[0].upstream).length).toBeLessThan(limits.descriptorBytes + 100);
    expect(differences[0].upstream.at(-1)).toMatch(/^\(\d+ more items\)$/);
  });

  it("compares the tools and the server name only if upstream reports them", () => {
    const withObserved = (observed) => ({ servers: [{ ...buildServerCheck(), ...observed }] });
    const local = withObserved({ tools: ["a", "b"], serverName: "cars" });
    expect(compareEntries(withObserved({}), local)).toEqual([]);
    expect(compareEntries(withObserved({ tools: ["b", "a"], serverName: "cars" }), local)).toEqual([]);
    expect(compareEntries(withObserved({ tools: ["a", "c"], serverName: "other" }), local)).toMatchObject([
      { upstream: ["a", "c"], observed: ["a", "b"] },
      { upstream: "other", observed: "cars" },
    ]);
  });
});
