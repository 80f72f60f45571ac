import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { normalizeServer } from "../../../schemas/rules/declared.ts";
import { getUrlError, isHost, parseHost } from "../../../schemas/rules/hosts.ts";
import { decodeText, parseJson } from "../../../schemas/rules/json.ts";
import { getRegistrableDomain, isInScope } from "../../../schemas/rules/scope.ts";
import { exceedsDepth } from "../../../schemas/rules/shape.ts";
import { sanitizeText } from "../../../schemas/rules/text.ts";

const dnsLabel = fc.stringMatching(/^[a-z][a-z0-9]{0,8}$/).filter((text) => text !== "www");

describe("hosts", () => {
  it.each([
    ["WWW.AutoPriklad.example.", "www.autopriklad.example"],
    [" https://www.autopriklad.example/.well-known/isto-intents.json?x#y \n", "www.autopriklad.example"],
    ["www.autopriklad.example:443/", "www.autopriklad.example"],
    ["autopríklad.example", "xn--autoprklad-p8a.example"],
  ])("parses %j as %s", (input, host) => expect(parseHost(input)).toBe(host));

  it.each([
    "",
    "localhost",
    "127.0.0.1",
    "0x7f.1",
    "2130706433",
    "[::1]",
    "a.example:8443",
    "info@a.example",
    "a b.example",
    "ftp://a.example",
    "a..example",
    "-a.example",
    `${"a".repeat(64)}.example`,
  ])("§9.2: rejects %j", (input) => expect(() => parseHost(input)).toThrow(/is not a holder's host/));

  it("returns a canonical host or throws an input error, for any input", () => {
    fc.assert(
      fc.property(fc.oneof(fc.string({ unit: "binary" }), fc.webUrl(), fc.domain()), (input) => {
        let host;
        try {
          host = parseHost(input);
        } catch (error) {
          expect(error.kind).toBe("input");
          return;
        }
        expect(isHost(host)).toBe(true);
        expect(getUrlError(new URL(`https://${parseHost(host.toUpperCase())}/`))).toBeUndefined();
      }),
    );
  });
});

describe("§2.2 scope", () => {
  it.each([
    ["www.autopriklad.example", "https://www.autopriklad.example/mcp", true],
    ["www.autopriklad.example", "https://mcp.autopriklad.example/mcp", true],
    ["www.autopriklad.example", "https://AUTOPRIKLAD.example.:443/mcp", true],
    ["www.autopriklad.example", "https://notautopriklad.example/mcp", false],
    ["www.autopriklad.example", "https://autopriklad.example.other.example/mcp", false],
    ["www.autopriklad.example", "http://www.autopriklad.example/mcp", false],
    ["www.autopriklad.example", "https://www.autopriklad.example:8443/mcp", false],
    ["www.autopriklad.example", "https://user@www.autopriklad.example/mcp", false],
    ["shop.autopriklad.example", "https://mcp.autopriklad.example/mcp", false],
    ["www.co.uk", "https://cars.co.uk/mcp", false],
    ["www.github.io", "https://cars.github.io/mcp", false],
    ["github.io", "https://cars.github.io/mcp", false],
  ])("%s may declare %s: %s", (host, url, allowed) => expect(isInScope(host, url)).toBe(allowed));

  it("includes every subdomain, and no name that only shares a suffix", () => {
    fc.assert(
      fc.property(dnsLabel, dnsLabel, fc.constantFrom("example", "co.uk", "github.io"), (name, prefix, suffix) => {
        const host = `www.${name}.${suffix}`;
        expect(isInScope(host, `https://${prefix}.${name}.${suffix}/`)).toBe(true);
        expect(isInScope(host, `https://${prefix}${name}.${suffix}/`)).toBe(false);
        expect(getRegistrableDomain(host)).toBe(`${name}.${suffix}`);
      }),
    );
  });
});

describe("sanitizeText", () => {
  it("removes escapes, bidi overrides and invisible characters, and keeps accents", () => {
    expect(sanitizeText("\u001b[31mZ\u030cilina\u202e \u200b\u3164a.\r\n\ts.\u0000")).toBe("[31mŽilina a. s.");
  });

  it("returns one bounded, well-formed line, and is idempotent", () => {
    const specialCharacter = fc.constantFrom(..." \n\u001b\u202e\u0301\u200d\ufeff\u0085aé😀", "\ud800");
    const text = fc.oneof(
      fc.string({ unit: "binary", maxLength: 80 }),
      fc.string({ unit: specialCharacter, maxLength: 80 }),
    );
    fc.assert(
      fc.property(text, fc.integer({ min: 2, max: 40 }), (input, maxLength) => {
        const sanitized = sanitizeText(input, maxLength);
        expect(sanitized).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]|^ | $| {2}/u);
        expect([...sanitized].length).toBeLessThanOrEqual(maxLength);
        expect(sanitizeText(sanitized, maxLength)).toBe(sanitized);
      }),
    );
  });
});

describe("JSON", () => {
  it.each(["utf8", "utf16le"])("is read from %s with a byte-order mark", (encoding) => {
    expect(parseJson(decodeText(Buffer.from('\ufeff{\r\n"a": "Žilina"}', encoding)))).toEqual({ a: "Žilina" });
  });

  it.each([
    ['{\n  "a": [1,]\n}', "a trailing comma at line 2, column 11"],
    ['{\r\n  // note\r\n  "a": 1}', "a comment at line 2, column 3"],
    ['{"a": 1 "b": 2}', "comma expected at line 1, column 9"],
    ["  ", "it is empty"],
    ["<!doctype html>", "it is an HTML or XML page"],
    ["[".repeat(60_000), "it is nested too deeply"],
  ])("describes the syntax error in case %#", (text, description) =>
    expect(() => parseJson(text)).toThrow(`not valid JSON: ${description}`),
  );

  it("rejects millions of empty objects before parsing, and counts none inside strings", () => {
    expect(() => parseJson(`[${"{},".repeat(2_000_000)}{}]`)).toThrow("limit of 2000000 objects");
    expect(parseJson(JSON.stringify('\\"{'.repeat(2_000_001)))).toHaveLength(6_000_003);
  });

  it("detects excessive nesting without a stack overflow", () => {
    expect(exceedsDepth(JSON.parse(`${"[".repeat(9999)}${"]".repeat(9999)}`), 64)).toBe(true);
    expect(exceedsDepth({ a: [1] }, 2)).toBe(false);
  });
});

it("§2.3: normalizes declared fields, and drops unknown ones", () => {
  const server = {
    url: "HTTPS://A.example.:443/mcp#x",
    binding: "MCP",
    profiles: ["Consent-Link"],
    countries: ["sk", "SK"],
    categories: ["Vehicle"],
    languages: ["SK_sk", "sr-latn"],
    owner: "somebody",
  };
  expect(normalizeServer(server)).toEqual({
    url: "https://a.example/mcp",
    binding: "mcp",
    profiles: ["consent-link"],
    countries: ["SK"],
    categories: ["vehicle"],
    languages: ["sk-SK", "sr-Latn"],
  });
});
