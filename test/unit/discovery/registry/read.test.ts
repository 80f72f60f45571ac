import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readRegistry, readRegistryInBatches } from "../../../../discovery/registry/read.ts";
import { IstoError } from "../../../../schemas/rules/errors.ts";
import { buildEntry } from "../../../support/resolver/registry-fixture.ts";

const text = readFileSync("schemas/json/examples/registry-sk-cz.json", "utf8");
const example = JSON.parse(text);
const readJson = (value) => readRegistry(Buffer.from(JSON.stringify(value)));
const expectedDocument = readJson(example);

describe("§3 reading a registry", () => {
  it("returns the example unchanged", () => {
    const { version: _, ...rest } = example;
    expect(expectedDocument).toStrictEqual({ ...rest, skipped: 0 });
  });

  it.each([
    ["a byte-order mark", Buffer.from(`\ufeff${text}`)],
    ["CRLF", Buffer.from(text.replaceAll("\n", "\r\n"))],
    ["UTF-16, as PowerShell saves", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["decomposed accents", Buffer.from(text.normalize("NFD"))],
    ["lower-case countries", Buffer.from(text.replace('"SK"', '"sk"'))],
    ["an upper-case host with a dot", Buffer.from(text.replace('"bydlenivzor.example"', '"BydleniVzor.example."'))],
    ["unknown fields", Buffer.from(text.replaceAll('"binding"', '"later": {"a": 1}, "binding"'))],
  ])("reads a file with %s like a clean one", (_, bytes) => expect(readRegistry(bytes)).toEqual(expectedDocument));

  it("accepts the other layouts that the specification allows", () => {
    const holders = example.entries.map(({ id, declared, servers }) => ({
      host: id,
      ...declared,
      servers: servers.map(({ declared, observed }) => ({ ...declared, observed })),
    }));
    expect(readJson({ holders }).entries).toEqual(expectedDocument.entries);
    holders[0].servers[0].status = "deprecated";
    expect(readJson({ holders }).entries[0].servers[0].declared.deprecated).toBe(true);
  });

  it("skips and counts malformed and repeated entries", () => {
    const malformedItems = [
      null,
      7,
      {},
      buildEntry("10.0.0.1"),
      buildEntry("b.example", { operator: "\u200b" }),
      buildEntry("c.example", { url: 1 }),
    ];
    const { entries, skipped } = readJson({
      entries: [buildEntry("a.example"), ...malformedItems, buildEntry("a.example")],
    });
    expect([entries.map(({ id }) => id), skipped]).toEqual([["a.example"], 7]);
  });

  it("§2.1: skips and counts a malformed or repeated server, and keeps its entry", () => {
    const entry = buildEntry("a.example");
    entry.servers.push(null, { declared: { url: "https://a.example/b" } }, entry.servers[0]);
    expect(readJson({ entries: [entry] })).toMatchObject({ entries: [{ servers: { length: 1 } }], skipped: 3 });
  });

  it.each([{ status: "deprecated" }, { deprecated: true }])("reads %j next to a server's declared fields", (fields) => {
    const entry = buildEntry("a.example");
    Object.assign(entry.servers[0], fields);
    expect(readJson({ entries: [entry] }).entries[0].servers[0].declared.deprecated).toBe(true);
  });

  it("reads an unknown status as unchecked", () => {
    const { entries } = readJson({ entries: [buildEntry("a.example", { observed: { status: "paused" } })] });
    expect(entries[0].servers[0].observed.status).toBe("unchecked");
  });

  it("keeps a server outside §2.2, so that a mirror sees the claim", () => {
    const { entries } = readJson({ entries: [buildEntry("a.example", { url: "https://b.example/mcp" })] });
    expect(entries[0].servers[0].declared.url).toBe("https://b.example/mcp");
  });

  it.each([
    ['{\n"entries": [],\n}', /trailing comma at line 3, column 1/],
    ['{\n// comment\n"entries": []}', /comment at line 2/],
    ["<!doctype html><title>Home</title>", /HTML/],
    ["", /empty/],
    ['{"error":"gone"}', /no list of "entries"/],
    ['{"entries":[{"name":"a"},{}]}', /none of its 2 entries/],
    [JSON.stringify({ entries: Array(50_001).fill(0) }), /50000 entries/],
  ])("refuses an invalid document and names the cause (%#)", (input, expectedMessage) => {
    expect(() => readRegistry(Buffer.from(input))).toThrow(expectedMessage);
  });

  it("reads a long list in batches with the same result, and yields to the event loop", async () => {
    const entries = Array.from({ length: 2500 }, (_, index) =>
      index % 100 ? buildEntry(`h${index % 2400}.example`) : null,
    );
    const order = [];
    setTimeout(() => order.push("other work"));
    const document = await readRegistryInBatches(Buffer.from(JSON.stringify({ entries })));
    order.push("read");
    expect(order).toEqual(["other work", "read"]);
    expect(document).toStrictEqual(readJson({ entries }));
    expect([document.entries.length, document.skipped]).toEqual([2376, 124]);
  });

  it("accepts an empty list", () => expect(readJson({ entries: [] })).toEqual({ entries: [], skipped: 0 }));
});

describe("properties of the reader", () => {
  const listPaths = (value) =>
    typeof value === "object"
      ? Object.keys(value).flatMap((key) => [[key], ...listPaths(value[key]).map((rest) => [key, ...rest])])
      : [];
  const controlStrings = fc.constantFrom("\u001b[2J", "a\u202eb", "2027-01-04 (\u001b)", "https://a.example/\n", "\0");
  const mutations = fc.tuple(
    fc.constantFrom(...listPaths(example.entries[1])),
    fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string({ unit: "binary" }), controlStrings, fc.array(controlStrings)),
  );
  const mutatedDocuments = mutations.map(([path, value]) => {
    const copy = structuredClone(example);
    path.slice(0, -1).reduce((node, key) => node[key], copy.entries[1])[path.at(-1)] = value;
    return copy;
  });

  it("fails on arbitrary input only with a clear error", () => {
    const input = fc.oneof(
      fc.uint8Array(),
      fc.json().map((json) => Buffer.from(`{"entries":[${json}]}`)),
    );
    fc.assert(fc.property(input, (bytes) => void expect(() => readRegistry(bytes)).toThrow(IstoError)));
  });

  it("isolates a corrupt entry from the other one, and counts both", () => {
    fc.assert(
      fc.property(mutatedDocuments, (document) => {
        const { entries, skipped } = readJson(document);
        expect(entries[0]).toEqual(expectedDocument.entries[0]);
        expect(entries.length + skipped).toBeGreaterThanOrEqual(2);
      }),
    );
  });

  it("removes control and bidi characters, and is idempotent", () => {
    fc.assert(
      fc.property(mutatedDocuments, (document) => {
        const { entries } = readJson(document);
        JSON.stringify(entries, (_, value) => {
          if (typeof value === "string") expect(value).not.toMatch(/[\p{Cc}\p{Cf}]/u);
          return value;
        });
        expect(readJson({ entries }).entries).toEqual(entries);
      }),
      { numRuns: 1000 },
    );
  });
});
