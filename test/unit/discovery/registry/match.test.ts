import { describe, expect, it } from "vitest";
import { parseSource } from "../../../../discovery/registry/source.ts";
import { findHolders, readRegistry } from "../../../../resolver/web.ts";
import {
  buildEntry,
  buildRegistry,
  createSigner,
  getHosts,
  VEHICLE_QUERY,
} from "../../../support/resolver/registry-fixture.ts";

const findInEntries = (entries, query = VEHICLE_QUERY) =>
  findHolders(readRegistry(Buffer.from(buildRegistry(entries))), query);

describe("§7.1 matching", () => {
  it("§7.4 returns each server with its operator, host, URL, what it serves and when it was checked", () => {
    const checkedAt = "2027-01-04T10:00:00Z";
    expect(findInEntries([buildEntry("a.example", { observed: { checkedAt, tools: ["x"] } })]).holders).toStrictEqual([
      {
        host: "a.example",
        operator: "Operator of a.example",
        url: "https://a.example/mcp",
        countries: ["SK"],
        categories: ["vehicle"],
        languages: ["sk"],
        profiles: ["consent-link"],
        checkedAt,
      },
    ]);
  });

  it("offers only active MCP servers that are not deprecated", () => {
    const statuses = ["active", "deprecated", "unreachable", "non-conformant", "unchecked"];
    const entries = statuses.map((status) => buildEntry(`${status}.example`, { observed: { status } }));
    entries.push(buildEntry("old.example", { deprecated: true }), buildEntry("rest.example", { binding: "rest" }));
    expect(getHosts(findInEntries(entries))).toEqual(["active.example"]);
  });

  it.each([
    ["www.auto.example", "https://mcp.auto.example/mcp", "found"],
    ["www.auto.example", "https://notauto.example/mcp", "no-match"],
    ["auto.example", "https://auto.example.other.example/mcp", "no-match"],
    ["auto.example", "https://auto.example@other.example/mcp", "no-match"],
    ["auto.example", "http://auto.example/mcp", "no-match"],
    ["auto.example", "https://auto.example:8443/mcp", "no-match"],
    ["www.github.io", "https://someone.github.io/mcp", "no-match"],
  ])("§2.2 %s with %s is %s", (host, url, outcome) =>
    expect(findInEntries([buildEntry(host, { url })]).outcome).toBe(outcome),
  );

  it("ignores case and spaces, and matches languages by primary subtag", () => {
    const entries = [buildEntry("a.example", { countries: ["sk"], categories: ["Vehicle"], languages: ["sk-SK"] })];
    for (const language of ["sk", "SK", "sk_SK", "sk-Latn", "", undefined]) {
      expect(getHosts(findInEntries(entries, { country: " sk", category: "VEHICLE ", language }))).toEqual([
        "a.example",
      ]);
    }
  });

  it("matches a category URI in full or by its last segment only", () => {
    const uris = [
      "https://schema.org/Vehicle",
      "urn:isto:vehicle",
      "https://x.example/c#vehicle",
      "https://x.example/toy-vehicle",
    ];
    const entries = [...uris, "vehicle"].map((uri, index) => buildEntry(`h${index}.example`, { categories: [uri] }));
    expect(getHosts(findInEntries(entries))).toEqual(["h0.example", "h1.example", "h2.example", "h4.example"]);
    expect(getHosts(findInEntries(entries, { ...VEHICLE_QUERY, category: "https://schema.org/vehicle" }))).toEqual([
      "h0.example",
    ]);
  });

  it.each([
    [{ country: "AT" }, "country", ["CZ", "SK"]],
    [{ category: "property" }, "category", ["vehicle"]],
    [{ language: "de" }, "language", ["en", "sk"]],
  ])("reports the failed filter and the available values for %o", (overrides, filter, onOffer) => {
    const propertyEntry = buildEntry("b.example", { countries: ["CZ"], categories: ["property"], languages: ["de"] });
    const result = findInEntries([buildEntry("a.example", { languages: ["sk", "en"] }), propertyEntry], {
      ...VEHICLE_QUERY,
      ...overrides,
    });
    expect(result).toMatchObject({ outcome: "no-match", holders: [], miss: { filter, onOffer } });
    expect(result.message).toMatch(new RegExp(`${filter}.*${onOffer.join(", ")}`));
  });

  it.each([
    [{ country: "uk" }, /use GB/],
    [{ language: "cz" }, /use cs/],
    [{ country: "Atlantis" }, /two letters/],
    [{ country: 421 }, /must be text/],
    [{ category: " " }, /category is missing/],
    [{ language: "Elvish" }, /not a language code/],
  ])("names the invalid field in %o", (overrides, expectedMessage) =>
    expect(() => findInEntries([], { ...VEHICLE_QUERY, ...overrides })).toThrow(expectedMessage),
  );
});

describe("parseSource", async () => {
  const { key } = await createSigner();

  it.each([
    ["https://r.example", "https://r.example/registry.json"],
    [" R.example ", "https://r.example/registry.json"],
    ["https://r.example/copy/", "https://r.example/copy/registry.json"],
    ["http://127.0.0.1:8080/list.json", "http://127.0.0.1:8080/list.json"],
  ])("%s is %s", (text, url) => expect(parseSource(text)).toEqual({ url, keys: [] }));

  it.each(["#key=", "#key=short", "#kye=KEY", "#KEY", "?key=KEY", "%23key=KEY"])(
    "refuses the malformed pin %s",
    (pin) => {
      expect(() => parseSource(`https://r.example/registry.json${pin.replace("KEY", key)}`)).toThrow(/pin|key is/);
    },
  );

  it.each([
    "http://r.example",
    "ftp://r.example",
    "./registry.json",
    "https://me:secret@r.example",
    "",
    "htp:/r.example",
    "https:/r.example",
    "https//r.example",
  ])("refuses %j", (text) => {
    expect(() => parseSource(text)).toThrow(/^(?!.*secret).*registry's address/);
  });
});
