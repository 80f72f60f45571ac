import { describe, expect, it } from "vitest";
import { createFindResult } from "../../../../resolver/tools/results/find-result.ts";
import {
  createMatchesResult,
  createSearchResult,
  createStatusResult,
  getSearchPage,
  parseMatchesCursor,
  parseSearchCursor,
} from "../../../../resolver/tools/results/holder-results.ts";
import { createListResult } from "../../../../resolver/tools/results/list-result.ts";

const MAX_RESULT_BYTES = 25_000;
const buildArray = (length, buildItem) => Array.from({ length }, (_, index) => buildItem(index));
const buildHolder = (host) => ({ host, operator: `Operator "${host}"`, url: `https://${host}/mcp` });
const holder = buildHolder("alfa.example");

function expectWithinSizeLimit(result) {
  const mcpResult = { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result };
  expect(Buffer.byteLength(JSON.stringify(mcpResult))).toBeLessThan(MAX_RESULT_BYTES);
}

async function readAllPages(getPage) {
  const pages = [await getPage(undefined)];
  while (pages.at(-1).nextCursor) pages.push(await getPage(pages.at(-1).nextCursor));
  pages.forEach(expectWithinSizeLimit);
  return pages;
}

describe("registry_find_holders", () => {
  const holders = buildArray(2500, (index) => buildHolder(`holder${index}.example`));
  const getPage = (list, cursor) => createFindResult({ outcome: "found", holders: list, registry: null }, cursor);

  it("returns each of 2,500 holders once", async () => {
    const hosts = (await readAllPages((cursor) => getPage(holders, cursor))).flatMap((page) =>
      page.holders.map(({ host }) => host),
    );
    expect(hosts.sort()).toEqual(holders.map(({ host }) => host).sort());
  });

  it("§3: fills the first page from the whole list, differently for each call", async () => {
    const pages = [await getPage(holders), await getPage(holders)];
    const [first, second] = pages.map((page) => page.holders.map(({ host }) => Number(host.match(/\d+/))));
    expect(first).not.toEqual(second);
    expect(first.some((index) => index < 1250) && first.some((index) => index >= 1250)).toBe(true);
  });

  it("gives a domain with 2,000 entries no more of the first page than another domain", async () => {
    const list = [...buildArray(2000, (index) => buildHolder(`host${index}.large.example`)), ...holders.slice(0, 20)];
    const domains = (await getPage(list)).holders.map(({ host }) => host.split(".").at(-2));
    expect(new Set(domains.slice(0, 21)).size).toBe(21);
  });

  it("rejects a cursor that it did not return", async () => {
    await expect(getPage(holders, "2")).rejects.toThrow(/nextCursor/);
  });
});

it("intent_list_intents returns each of 500 wishes once, even if one is added between pages", async () => {
  const buildRecord = (index) => ({
    id: `id-${index}`,
    state: "published",
    intentCode: `code-${index}`,
    createdAt: new Date(Math.floor(index / 3) * 1000).toISOString(),
    holder,
    wish: { statement: "kombi ".repeat(20) },
  });
  const records = buildArray(500, buildRecord);
  const pages = await readAllPages((cursor) =>
    createListResult({ records: cursor ? [...records, buildRecord(999)] : records, invalidRecords: [], cursor }),
  );
  const codes = pages.flatMap(({ intents }) => intents.map(({ intentCode }) => intentCode));
  expect(codes.sort()).toEqual(records.map(({ intentCode }) => intentCode).sort());
});

describe("a holder's data", () => {
  const offers = buildArray(400, (index) => ({ id: index, title: 'Škoda "Octavia" '.repeat(10) }));
  const reply = { holder, intentCode: "code", found: true, status: "active", fromHolder: {} };

  it("is paged as matches", async () => {
    const pages = await readAllPages((cursor) =>
      createMatchesResult({ ...reply, matches: offers }, parseMatchesCursor(cursor)),
    );
    expect(pages.flatMap(({ matches }) => matches)).toEqual(offers);
  });

  it("is paged as offers", async () => {
    const result = createSearchResult({ holder, fromHolder: { tags: ["used"], offers } });
    const pages = await readAllPages((cursor) =>
      getSearchPage(result, "id", cursor && parseSearchCursor(cursor).startIndex),
    );
    expect(pages.flatMap(({ fromHolder }) => fromHolder.offers)).toEqual(offers);
  });

  it("is truncated and marked if one value exceeds the limit", () => {
    const largeValue = Object.fromEntries(buildArray(100, (index) => [`field${index}`, '"ž'.repeat(1000)]));
    const results = [
      createStatusResult({ ...reply, fromHolder: largeValue }),
      createMatchesResult({ ...reply, fromHolder: largeValue, matches: [largeValue] }, 0),
    ];
    results.forEach(expectWithinSizeLimit);
    expect(results).toMatchObject([1, 2].map(() => ({ truncated: true, intentCode: "code" })));
  });
});
