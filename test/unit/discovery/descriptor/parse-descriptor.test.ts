import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseDescriptor } from "../../../../discovery/descriptor/parse-descriptor.ts";
import example from "../../../../schemas/json/examples/holder-descriptor-sk.json" with { type: "json" };

const HOST = "www.autopriklad.example";
const DESCRIPTOR_JSON = JSON.stringify(example, null, 2);
const parseText = (text, host = HOST) => parseDescriptor(Buffer.from(text), host);
const parseValue = (value, host = HOST) => parseText(JSON.stringify(value), host);
const withServers = (...serverOverrides) => ({
  ...example,
  servers: serverOverrides.map((overrides) => ({ ...example.servers[0], ...overrides })),
});
const formatLocations = (problems = []) => problems.map(({ code, pointer }) => `${code} ${pointer ?? ""}`.trim());
const VALID_RESULT = { kind: "valid", descriptor: example, warnings: [] };

describe("§2: encodings and spellings", () => {
  it.each([
    ["clean", Buffer.from(DESCRIPTOR_JSON)],
    ["with a byte-order mark and CRLF", Buffer.from(`\ufeff${DESCRIPTOR_JSON.replaceAll("\n", "\r\n")}`)],
    ["as UTF-16", Buffer.from(`\ufeff${DESCRIPTOR_JSON}`, "utf16le")],
    ["with decomposed accents", Buffer.from(DESCRIPTOR_JSON.normalize("NFD"))],
    ["with sk for a country", Buffer.from(DESCRIPTOR_JSON.replace('"SK"', '"sk"'))],
    [
      "with its url in upper case and :443",
      Buffer.from(DESCRIPTOR_JSON.replace(`${HOST}/mcp`, `${HOST.toUpperCase()}:443/mcp`)),
    ],
  ])("%s, it yields the same descriptor", (_, bytes) => {
    expect(parseDescriptor(bytes, HOST)).toEqual(VALID_RESULT);
  });

  it("accepts valid UTF-8 that contains U+FFFD", () => {
    expect(parseText(DESCRIPTOR_JSON.replace("í", "\ufffd")).kind).toBe("valid");
  });

  it("sk-SK is a language", () => {
    expect(parseValue(withServers({ languages: ["sk-SK"] })).descriptor.servers[0].languages).toEqual(["sk-SK"]);
  });

  it.each([
    ["a legacy encoding", Buffer.from(DESCRIPTOR_JSON, "latin1"), /not UTF-8.*line 4, column 21/],
    ["a trailing comma", DESCRIPTOR_JSON.replace('"0.2",', '"0.2", "x": [1,],'), /trailing comma at line 2/],
    ["a comment", DESCRIPTOR_JSON.replace("\n", "\n// note\n"), /comment at line 2/],
    ["an HTML page", "<!doctype html><title>withdrawn</title>", /HTML/],
    ["no text", "", /empty/],
  ])("%s is rejected with its cause and location", (_, content, message) => {
    expect(parseText(content)).toMatchObject({
      status: "non-conformant",
      problems: [{ message: expect.stringMatching(message) }],
    });
  });

  it("escapes and overrides in the name are stripped, and markup stays text", () => {
    const operator = { ...example.operator, name: "=1+1 <script>\u001b[31m\u202eA" };
    expect(parseValue({ ...example, operator }).descriptor.operator.name).toBe("=1+1 <script>[31mA");
  });
});

describe("§2.2: a server's url", () => {
  const findUrlProblems = (url, host = HOST) => formatLocations(parseValue(withServers({ url }), host).problems);

  it.each(["autopriklad.example", "mcp.autopriklad.example", "a.www.autopriklad.example"])("may be on %s", (name) => {
    expect(findUrlProblems(`https://${name}/mcp`)).toEqual([]);
  });

  it.each([
    ["https://notautopriklad.example/mcp", "out-of-scope", HOST],
    ["https://www.autopriklad.example.other.example/mcp", "out-of-scope", HOST],
    ["https://autopriklad.example/mcp", "out-of-scope", "shop.autopriklad.example"],
    ["https://other.github.io/mcp", "out-of-scope", "www.github.io"],
    [`http://${HOST}/mcp`, "server-url", HOST],
    [`https://${HOST}:8443/mcp`, "server-url", HOST],
    [`https://user@${HOST}/mcp`, "server-url", HOST],
    ["https://192.0.2.1/mcp", "server-url", HOST],
    ["/mcp", "server-url", HOST],
  ])("may not be %s", (url, code, host) => {
    expect(findUrlProblems(url, host)).toEqual([`${code} /servers/0/url`]);
  });

  it("shares a domain with the others, when the file's host is not known", () => {
    const urls = ["a.one.example", "b.one.example", "two.example"].map((name) => ({ url: `https://${name}/mcp` }));
    const { problems } = parseDescriptor(Buffer.from(JSON.stringify(withServers(...urls))), undefined);
    expect(formatLocations(problems)).toEqual(["out-of-scope /servers/2/url"]);
  });
});

it("§2.1: server urls are distinct, after normalization", () => {
  const { problems } = parseValue(withServers({}, { url: `https://${HOST.toUpperCase()}.:443/mcp#x` }));
  expect(formatLocations(problems)).toEqual(["duplicate-url /servers/1/url"]);
});

it("§2.3: unknown fields, which may be personal data, are dropped", () => {
  const operator = { ...example.operator, mobile: "0900 123 456" };
  expect(parseValue({ ...withServers({ buyers: [] }), operator, owner: "x" })).toEqual(VALID_RESULT);
});

it.each([
  ["first.last@autopriklad.example", true],
  ["someone77@gmail.com", true],
  ["customer.service@autopriklad.example", false],
  ["https://autopriklad.example/kontakt", false],
])("§2.3: the contact %s gets a warning: %s", (contact, hasWarning) => {
  const { warnings } = parseValue({ ...example, operator: { ...example.operator, contact } });
  expect(formatLocations(warnings)).toEqual(hasWarning ? ["personal-contact /operator/contact"] : []);
});

it("UK and cz get a warning that names GB and cs", () => {
  expect(parseValue(withServers({ countries: ["SK", "uk"], languages: ["cz"] })).warnings).toMatchObject([
    { pointer: "/servers/0/countries/1", fix: 'Write "GB".' },
    { pointer: "/servers/0/languages/0", fix: 'Write "cs".' },
  ]);
});

it.each([
  ["mcp.", true],
  ["ｍｃｐ", true],
  ["streamable-http", true],
  [" MCP ", false],
  ["a2a", false],
])("the binding %j gets a warning that names mcp: %s", (binding, hasWarning) => {
  const expected = hasWarning ? [{ pointer: "/servers/0/binding", fix: 'Write "mcp".' }] : [];
  expect(parseValue(withServers({ binding })).warnings).toMatchObject(expected);
});

it("§4.1: all problems are reported at once, and a missing listing is one of them, not a withdrawal", () => {
  const { servers } = withServers({ url: "https://other.example/", countries: ["Slovakia"], deprecated: "no" });
  expect(formatLocations(parseValue({ operator: { name: "\u200b" }, servers }).problems).sort()).toEqual([
    "descriptor-invalid /operator/contact",
    "descriptor-invalid /operator/name",
    "descriptor-invalid /servers/0/countries/0",
    "descriptor-invalid /servers/0/deprecated",
    "listing-not-requested /registry/listing",
    "out-of-scope /servers/0/url",
  ]);
});

describe("limits", () => {
  const withServerCount = (count) =>
    withServers(...Array.from({ length: count }, (_, index) => ({ url: `https://${HOST}/${index}` })));
  const padToSize = (size) => DESCRIPTOR_JSON + " ".repeat(size - Buffer.byteLength(DESCRIPTOR_JSON));

  it("§2.1: 64 KB and 16 servers are allowed, and one more is rejected with the limit in the message", () => {
    expect([parseText(padToSize(65_536)).kind, parseValue(withServerCount(16)).kind]).toEqual(["valid", "valid"]);
    expect(parseText(padToSize(65_537)).problems[0].message).toMatch("64 KB");
    expect(parseValue(withServerCount(17)).problems[0].message).toMatch("16 servers");
  });

  it("a url or category that is too long is rejected, not truncated", () => {
    const { problems } = parseValue(
      withServers({ url: `https://${HOST}/${"x".repeat(2000)}`, categories: [`urn:${"x".repeat(200)}`] }),
    );
    expect(formatLocations(problems)).toEqual(["too-long /servers/0/categories/0", "too-long /servers/0/url"]);
  });

  it("thousands of errors or nesting levels yield a bounded problem list", () => {
    expect(parseValue(withServers({ countries: Array(30_000).fill(1) })).problems).toHaveLength(100);
    expect(formatLocations(parseText("[".repeat(32_000) + "]".repeat(32_000)).problems)).toEqual([
      "descriptor-invalid",
    ]);
    expect(formatLocations(parseText("[".repeat(64_000)).problems)).toEqual(["not-json"]);
  });
});

describe("any input", () => {
  const listPaths = (value, path) => [
    path,
    ...(typeof value === "object"
      ? Object.entries(value).flatMap(([key, child]) => listPaths(child, [...path, key]))
      : []),
  ];
  const mutatedDescriptor = fc
    .tuple(fc.constantFrom(...listPaths(example, []).slice(1)), fc.jsonValue({ stringUnit: "binary" }))
    .map(([path, value]) => {
      const copy = structuredClone(example);
      path.slice(0, -1).reduce((node, key) => node[key], copy)[path.at(-1)] = value;
      return copy;
    });

  it("is rejected with a pointer and a fix, or is normalized idempotently", () => {
    fc.assert(
      fc.property(mutatedDescriptor, (document) => {
        const result = parseValue(document);
        if (result.kind === "valid") expect(parseValue(result.descriptor).descriptor).toEqual(result.descriptor);
        else
          for (const { pointer, message, fix } of result.problems)
            expect(`${pointer} ${message} ${fix}`).toMatch(/^\/(?!.*undefined)\P{C}+$/u);
      }),
      { numRuns: 1000 },
    );
  });

  it("§6.3: is a withdrawal if it says so, whatever else it contains", () => {
    const registry = { listing: "withdrawn" };
    fc.assert(fc.property(mutatedDescriptor, (document) => parseValue({ ...document, registry }).kind === "withdrawn"));
  });

  it("that is not JSON is never a withdrawal", () => {
    fc.assert(fc.property(fc.uint8Array(), (bytes) => parseDescriptor(bytes, HOST).kind === "unusable"));
  });
});
