import { createHash } from "node:crypto";
import { describe, expect, it, vi } from "vitest";
import { buildPromptRows } from "../../../../resolver/selection/prompt-rows.ts";
import { toShuffled } from "../../../../resolver/selection/shuffle.ts";
import { DAY } from "../../../../schemas/rules/limits.ts";

const NOW = Date.parse("2027-01-04T10:00:00Z");
const buildHolder = (host, overrides = {}) => ({
  host,
  operator: `Operator of ${host}`,
  url: `https://${host}/mcp`,
  ...overrides,
});
const listWarnings = (holders) =>
  buildPromptRows(holders, NOW).flatMap((row) => row.options.map((option) => option.warnings));

function createSeededRandom() {
  let count = 0;
  return () => createHash("sha256").update(`seed ${count++}`).digest().readUInt32BE();
}

function computeChiSquare(outcomes, categoryCount) {
  const counts = new Map();
  for (const outcome of outcomes) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  expect(counts.size).toBe(categoryCount);
  const expectedCount = outcomes.length / categoryCount;
  return [...counts.values()].reduce((sum, count) => sum + (count - expectedCount) ** 2 / expectedCount, 0);
}

describe("§7.2 the registry order is not a choice", () => {
  it("puts each registrable domain first equally often, however many entries it has", () => {
    const subdomains = Array.from({ length: 12 }, (_, index) => buildHolder(`a${index}.crowd.example`));
    const holders = [
      ...subdomains,
      ...["b.example", "c.co.uk", "d.co.uk", "e.github.io"].map((host) => buildHolder(host)),
    ];
    const getRandom = createSeededRandom();
    const firstDomains = Array.from({ length: 3000 }, () => buildPromptRows(holders, NOW, getRandom)[0].domain);
    // The 99.9th percentile for four degrees of freedom.
    expect(computeChiSquare(firstDomains, 5)).toBeLessThan(18.47);
  });

  it("makes every order equally likely", () => {
    const getRandom = createSeededRandom();
    expect(
      computeChiSquare(
        Array.from({ length: 6000 }, () => toShuffled([1, 2, 3], getRandom).join("")),
        6,
      ),
    ).toBeLessThan(20.52);
  });

  it("uses the cryptographic generator, and rejects values that would cause modulo bias", () => {
    const values = [2 ** 32 - 1, 2, 1];
    const generator = vi.spyOn(crypto, "getRandomValues").mockImplementation(() => Uint32Array.of(values.shift()));
    expect(toShuffled(["a", "b", "c"])).toEqual(["a", "b", "c"]);
    generator.mockRestore();
    expect(values).toEqual([]);
  });
});

describe("the prompt's rows", () => {
  it("are one per domain, with equal URLs merged under the server's own host", () => {
    const url = "https://mcp.a.example/mcp";
    const rows = buildPromptRows([
      buildHolder("a.example", { url }),
      buildHolder("mcp.a.example"),
      buildHolder("www.a.example", { url }),
      buildHolder("x.a.example"),
    ]);
    expect(rows.map(({ domain }) => domain)).toEqual(["a.example"]);
    expect(rows[0].options.map(({ host }) => host).sort()).toEqual(["mcp.a.example", "x.a.example"]);
  });

  it.each(["AUTO PRIKLAD, s.r.o.", "Аutо Рríklаd s. r. o.", "Aut0 Pr1klad", "Ａuto-Príklad a.s."])(
    "warn of %s on both rows",
    (operator) => {
      const realHolder = buildHolder("a.example", { operator: "Auto Príklad s. r. o." });
      expect(listWarnings([realHolder, buildHolder("b.example", { operator })])).toEqual([
        ["look-alike"],
        ["look-alike"],
      ]);
    },
  );

  it("warn of look-alike domains, but not of different names or of one domain's own servers", () => {
    const similarHolders = [
      buildHolder("modern.example", { operator: "A" }),
      buildHolder("rnodern.example", { operator: "B" }),
    ];
    expect(listWarnings(similarHolders)).toEqual([["look-alike"], ["look-alike"]]);
    const sharedOperator = { operator: "Auto Vzor" };
    expect(
      listWarnings([
        buildHolder("a.example", sharedOperator),
        buildHolder("www.a.example", sharedOperator),
        buildHolder("b.example", { operator: "Auto Vzorka" }),
      ]),
    ).toEqual([[], [], []]);
  });

  it("warn of a check older than two days", () => {
    const listWarningsAtAge = (ageMs) =>
      listWarnings([buildHolder("a.example", { checkedAt: new Date(NOW - ageMs).toISOString() })]);
    expect([listWarningsAtAge(2 * DAY), listWarningsAtAge(2 * DAY + 1)]).toEqual([[[]], [["stale-check"]]]);
  });
});
