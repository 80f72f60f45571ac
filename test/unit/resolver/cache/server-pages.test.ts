import { expect, it } from "vitest";
import { decodeServerPages, encodeServerPages } from "../../../../resolver/cache/server-pages.ts";

const tools = ["intent_publish_intent"];
const buildServer = (index) => ({
  host: `h${index}.example`,
  operator: `Držiteľ "${index}"`,
  url: `https://h${index}.example/mcp`,
  checkedAt: new Date(index).toISOString(),
  countries: [index % 2 ? "SK" : "CZ"],
  categories: [`urn:category:${index % 7}`],
  languages: [],
  profiles: ["consent-link"],
  tools,
});

it.each([
  [0, 0],
  [1, 1],
  [2501, 2],
])("restores %i servers from %i pages", async (serverCount, pageCount) => {
  const servers = Array.from({ length: serverCount }, (_, index) => buildServer(index));
  const pages = await encodeServerPages(servers);
  expect(pages).toHaveLength(pageCount);
  expect(await decodeServerPages(pages)).toEqual(servers);
});

it("rejects a page with a changed character", async () => {
  const [page] = await encodeServerPages([buildServer(0)]);
  const corruptPage = `${page.slice(0, 40)}${page[40] === "A" ? "B" : "A"}${page.slice(41)}`;
  await expect(decodeServerPages([corruptPage])).rejects.toThrow();
});
